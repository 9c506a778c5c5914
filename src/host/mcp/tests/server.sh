#!/bin/sh
# A stand-in server. It notes what happens in its working folder, and files there make it misbehave.
echo $$ >>starts
[ -e broken ] && printf 'Error: no license\n    at main\nbye\n' >&2 && exit 3
while [ -e held ]; do sleep 0.05; done
echo 'A banner, which is not JSON'

answer() { printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$1"; }
say() { answer "{\"content\":[{\"type\":\"text\",\"text\":\"$1\"}]}"; }
tools() { for name; do printf '{"name":"%s"}\n' "$name"; done | paste -s -d , -; }

while read -r line; do
  printf '%s\n' "$line" >>heard
  id=${line#*\"id\":} && id=${id%%,*}
  case $line in
  *'"initialize"'*) answer '{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}' ;;
  *'"tools/list"'*'"cursor"'*)
    if [ -e endless ]; then answer '{"tools":[],"nextCursor":"2"}'
    elif [ -e grown ]; then answer "{\"tools\":[$(tools new)]}"
    else answer "{\"tools\":[$(tools hello hello)]}"; fi
    ;;
  *'"tools/list"'*) answer "{\"tools\":[$(tools ask die env flood grow hang ignore linger noise)],\"nextCursor\":\"2\"}" ;;
  *'"hello"'*) say hi ;;
  *'"env"'*) say "$(env | cut -d = -f 1 | paste -s -d ' ' -) $GIVEN $1" ;;
  *'"die"'*) exit 1 ;;
  *'"hang"'*) sleep 600 ;;
  *'"flood"'*) cat /dev/zero ;;
  *'"noise"'*) head -c 300000 /dev/zero >&2 && say quiet ;;
  *'"grow"'*) : >grown && echo '{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}' && say grown ;;
  *'"linger"'*)
    trap '' TERM
    sleep 600 &
    echo $! >>starts && say lingering && wait
    ;;
  *'"ask"'*)
    echo "{\"jsonrpc\":\"2.0\",\"id\":$id,\"method\":\"ping\"}"
    echo '{"jsonrpc":"2.0","id":"s","method":"sampling/createMessage","params":{"messages":[],"maxTokens":1}}'
    read -r first && read -r second && printf '%s\n' "$first" "$second" >>heard && say asked
    ;;
  esac
done
