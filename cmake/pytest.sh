# Usage: pytest.sh PYTHON FILE
# Runs a file of tests, and words its skips as the C tests do: one "skipped: REASON" line each.
python=$1
if ! "$python" -c 'import numpy, pytest'; then
    echo "skipped: a file of Python tests, as there is no Python with NumPy and pytest"
    exit 77
fi
report=$("$python" -m pytest -q -rsfE --no-fold-skipped -p no:cacheprovider "$2" 2>&1)
status=$?
printf '%s\n' "$report" | sed 's/^SKIPPED .* - Skipped: /skipped: /'
exit $status
