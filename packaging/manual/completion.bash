# Bash completion for gpulife. Commands, flags and formats come from the program's own help.
# shellcheck shell=bash

_gpulife_offer() { mapfile -t COMPREPLY < <(compgen -W "$1" -- "$2"); }

_gpulife_offer_paths() {
  compopt -o filenames 2>/dev/null
  mapfile -t COMPREPLY < <(compgen "$1" -- "$2")
}

# FLAG HELP TYPED
_gpulife_offer_value() {
  case $1 in
    --format) _gpulife_offer "$(sed -n '/^ *--format /{s/.*: //;s/,//g;p}' <<<"$2")" "$3" ;;
    --backend) _gpulife_offer "$(sed -n '/^ *--backend /{s/.*APIs: //;s/ (.*//;s/,//g;p}' <<<"$2")" "$3" ;;
    --by) _gpulife_offer 'driver date week label' "$3" ;;
    --cache) _gpulife_offer 'system cold' "$3" ;;
    --context) _gpulife_offer 'shared per-device' "$3" ;;
    --device-type) _gpulife_offer 'gpu cpu all' "$3" ;;
    --gpus) _gpulife_offer 'all sweep' "$3" ;;
    *) if grep -qE -e "$1 (FILE|DIR|PATH)" <<<"$2"; then _gpulife_offer_paths -f "$3"; fi ;;
  esac
}

_gpulife() {
  local program=${1/#\~/$HOME} typed=${COMP_WORDS[COMP_CWORD]} flag=${COMP_WORDS[COMP_CWORD - 1]}
  local commands command='' help operands i
  COMPREPLY=()
  commands=$("$program" --help 2>/dev/null | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')
  for ((i = 1; i < COMP_CWORD; ++i)); do
    if [[ ${COMP_WORDS[i]} == -- ]]; then # The traced program, and then its arguments.
      if ((i + 1 == COMP_CWORD)); then _gpulife_offer_paths -c "$typed"; else _gpulife_offer_paths -f "$typed"; fi
      return
    fi
    if [[ -z $command ]] && grep -qxF -e "${COMP_WORDS[i]}" <<<"$commands"; then command=${COMP_WORDS[i]}; fi
  done
  help=$("$program" "${command:-run}" --help 2>/dev/null | sed -zE 's/\n {3,}/ /g') # One line a flag.
  operands=$(sed -n '1{s/^gpulife [a-z]* \[FLAGS\] *//;p}' <<<"$help")

  # Bash splits --flag=value into three words.
  [[ $typed != = ]] || typed=''
  [[ $flag != = ]] || flag=${COMP_WORDS[COMP_CWORD - 2]}
  [[ $flag != -o ]] || flag=--output
  if [[ $flag =~ ^--[a-z-]+$ ]] && grep -qE -e "^ +(-., )?$flag [A-Z]" <<<"$help"; then
    _gpulife_offer_value "$flag" "$help" "$typed"
  elif [[ $typed == -* || (-n $command && -z $operands) ]]; then
    _gpulife_offer "$(sed -n -E 's/^  (-., )?(--[a-z-]+).*/\2/p' <<<"$help")" "$typed"
  elif [[ -z $command ]]; then
    _gpulife_offer "$commands" "$typed"
  elif [[ $operands == [a-z]* ]]; then # A choice, as in transfer|memory.
    _gpulife_offer "${operands//|/ }" "$typed"
  elif [[ $operands == *'-- '* ]]; then
    _gpulife_offer -- "$typed"
  else
    _gpulife_offer_paths -f "$typed"
  fi
}

complete -F _gpulife gpulife
