#!/bin/sh
# Usage: if_gpu.sh TILEWAVE COMMAND...
# Runs the command if there is a GPU. A launcher would take seconds to pass on its processes' skip.
reason=$("$1" info | sed -n '/^Transports/q; s/^ *cuda: unavailable: //p')
if [ -n "$reason" ]; then
    echo "skipped: $reason"
    exit 77
fi
shift
exec "$@"
