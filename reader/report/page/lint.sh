#!/bin/bash
# Checks the report's script: its JSDoc types with tsc, and the rest with eslint.
set -euo pipefail
cd "$(dirname "$0")"
# Only Debian's own Node.js looks in these folders by itself.
export NODE_PATH=/usr/share/nodejs:/usr/lib/nodejs

tsc --project .
eslint --format unix --max-warnings 0 ./*.js
eslint --format unix --max-warnings 0 --stdin <../../../tests/reader/perfetto.js
