# shellcheck shell=bash
# The program says what a word may become. If it says nothing, bash offers files.
_troupe() {
  local words=() word
  # Bash makes three words of --flag=value, and replaces only what follows the =.
  for word in "${COMP_WORDS[@]:1:COMP_CWORD}"; do
    [[ $word == = ]] || words+=("$word")
  done
  [[ $word != = ]] || words+=("")
  mapfile -t COMPREPLY < <("${1/#\~\//$HOME/}" --complete "${words[@]}" 2>/dev/null | cut -f 1)
}
complete -o default -F _troupe troupe
