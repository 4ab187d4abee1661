#!/usr/bin/env bash
# Usage: run.sh FOLDER [PYTEST OPTIONS]
# Puts Flink, Beam's job server and the built wheel into FOLDER, and runs check_cluster.py with them.
set -euo pipefail
BEAM=2.77.0
FLINK=1.20.3 # pom.xml names the runner for this series

here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1"
folder=$(cd "$1" && pwd)
pip() { "$folder/venv/bin/python" -m pip --quiet --disable-pip-version-check "$@"; }

[ -d "$folder/venv" ] || "${PYTHON:-python3}" -m venv "$folder/venv"

# The wheel is built from a copy, in which no earlier build has left files.
rm -rf "$folder/source"
mkdir "$folder/source"
(cd "$here/../.." && cp -R pyproject.toml README.md hydrobeam beam_pipeline model scrapers configs "$folder/source")
pip uninstall --yes hydrobeam 2>/dev/null
pip install "$folder/source[train,edge]" "apache-beam==$BEAM" hypothesis psutil pytest

# PyFlink's own requirements exclude this Beam, and only its jars and scripts are used.
if [ ! -d "$folder/flink/apache_flink-$FLINK.dist-info" ]; then
    rm -rf "$folder/flink"
    pip install --no-deps --no-compile --target "$folder/flink" "apache-flink==$FLINK" "apache-flink-libraries==$FLINK"
fi

mkdir -p "$folder/job-server"
cp "$here/pom.xml" "$folder/job-server"
mvn --batch-mode --quiet --file "$folder/job-server/pom.xml" "-Dbeam.version=$BEAM" package

# Away from the source, the checks can import only the installed wheel.
rm -rf "$folder/tests"
cp -R "$here/.." "$folder/tests"
cd "$folder"

# Beam's Java servers listen on every interface, so they get a network of their own, which has only loopback.
unshare --net --map-root-user sh -c 'ip link set lo up && exec "$@"' sh \
    "$folder/venv/bin/python" -m pytest -c /dev/null --rootdir . --import-mode=importlib tests/flink/check_cluster.py "${@:2}"
