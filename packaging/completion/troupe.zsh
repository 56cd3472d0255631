#compdef troupe
# The program says what a word may become. If it says nothing, files are offered.
local -a offers
offers=(${(f)"$(${~words[1]} --complete "${(@)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)"})
if (($#offers)); then
  offers=("${(@)${(@)offers//:/\\:}/$'\t'/:}")
  _describe troupe offers
else
  compset -P '--[a-z-]##='
  _files
fi
