# Rewrites each "x.unit.cc:LINE" as the place in the file that the line came from.
# Usage: awk -f source_lines.awk UNIT LOG
FNR == NR {
  if ($1 == "#line") {
    file = substr($3, 2, length($3) - 2)
    start = FNR
  }
  place[FNR] = file ":" (FNR - start)
  next
}
match($0, /^[^ ]*\.unit\.cc:[0-9]+/) {
  line = substr($0, 1, RLENGTH)
  sub(/.*:/, "", line)
  $0 = place[line] substr($0, RLENGTH + 1)
}
{ print }
