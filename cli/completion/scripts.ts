// The scripts know no command. They hand swarmq the line so far, and it answers `files`, `dirs`, or `words` and then a
// line for each: the word, and perhaps a colon and what it means. No answer is ever expanded by the shell.
export const SCRIPTS = {
  bash: `_swarmq() {
  local kind word
  COMPREPLY=()
  {
    read -r kind
    while IFS= read -r word; do COMPREPLY+=("\${word%%:*}"); done
  } <<<"$(printf %s "\${COMP_LINE:0:COMP_POINT}" | swarmq completion bash --answer 2>/dev/null)"
  case $kind in
    files) compopt -o default 2>/dev/null ;;
    dirs) compopt -o dirnames 2>/dev/null ;;
  esac
  return 0
}
complete -F _swarmq swarmq`,

  zsh: `#compdef swarmq
_swarmq() {
  local -a answer offers
  answer=("\${(@f)$(print -rn -- "\${words[1,CURRENT-1]} $PREFIX" | swarmq completion zsh --answer 2>/dev/null)}")
  offers=("\${(@)answer[2,-1]}")
  compset -P 1 '--*='
  case $answer[1] in
    files) _files ;;
    dirs) _files -/ ;;
    words) _describe swarmq offers ;;
  esac
}
if [[ $funcstack[1] == _swarmq ]]; then
  _swarmq "$@"
else
  (( $+functions[compdef] )) || { autoload -Uz compinit && compinit -i }
  compdef _swarmq swarmq
fi`,
};
