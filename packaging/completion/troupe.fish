# The program says what a word may become. If it says nothing, fish offers files.
function __troupe_offers
    set -l words (commandline -opc)
    set -l word (commandline -ct)
    $words[1] --complete $words[2..-1] "$word" 2>/dev/null | string match -r '.+'
end
complete -c troupe -n '__troupe_offers >/dev/null' -f -a '(__troupe_offers)'
