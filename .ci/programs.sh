# Installs the programs that `npm run test:services` drives, unless they are there already.

debian=(chromium firefox-esr fonts-ipaexfont libreoffice-calc python3 redis-server)
if [ "$(dpkg-query -W -f '${db:Status-Status}\n' "${debian[@]}" 2>&1 | sort -u)" != installed ]; then
  as_root=$([ "$(id -u)" = 0 ] || echo sudo)
  $as_root apt-get update -qq
  $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${debian[@]}" >/dev/null
fi

tools="${BAREME_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/bareme-tools}"

# from_conda_forge FOLDER PROGRAM PACKAGE
from_conda_forge() {
  [ -x "$tools/$1/bin/$2" ] && return
  command -v micromamba >/dev/null || { echo "micromamba is needed to install $3" >&2; exit 1; }
  rm -rf "${tools:?}/$1"
  micromamba create -y -q -p "$tools/$1" -c conda-forge "$3" >/dev/null
}

from_conda_forge llama llama-server 'llama.cpp=9222=cpu_mkl*'
from_conda_forge actionlint actionlint actionlint
from_conda_forge node24 node nodejs=24
export BAREME_LLAMA_SERVER="$tools/llama/bin/llama-server"
export BAREME_ACTIONLINT="$tools/actionlint/bin/actionlint"
export BAREME_NODE24="$tools/node24/bin/node"

from_conda_forge uv uv uv=0.12.21
export BAREME_UV="$tools/uv/bin/uv"

# pinned_environment NAME installs .ci/python/NAME.txt, whose first lines give the command that renews it.
pinned_environment() {
  [ -x "$tools/python-$1/bin/python" ] || "$BAREME_UV" venv -q --clear --no-python-downloads -p '>=3.11' "$tools/python-$1"
  "$BAREME_UV" pip sync -q -p "$tools/python-$1" ".ci/python/$1.txt"
}

source .ci/model.sh
