#!/usr/bin/env bash
# In an environment of its own: lints and type-checks all Python code, builds the
# sdist and the wheel, installs the wheel, and tests it. The tools come from
# micromamba if it is there, and from pip otherwise; the C++ dependencies are the
# system's. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."

work=$PWD/build-python
bin=$work/env/bin
# Fixed versions, since each new one of a linter or of JAX finds new things.
tools=(flax==0.12.6 jax==0.9.0 mypy==2.3.0 numpy==2.4.6 optax==0.2.8
  pybind11==3.0.4 pytest==9.1.1 ruff==0.16.9 scikit-build-core==1.1.1 scipy==1.17.1)
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

install_tools() {
  rm -rf "$work/env"
  if command -v micromamba >/dev/null; then
    micromamba create -y -q -p "$work/env" -c conda-forge python=3.11 pip \
      'jaxlib=0.9.0=cpu*' "${tools[@]}"
  else
    if ((EUID == 0)) && command -v apt-get >/dev/null; then
      apt-get install -y -q python3-dev python3-venv
    fi
    python3 -m venv "$work/env"
    "$bin/pip" install -q "${tools[@]}"
  fi
  echo "${tools[*]}" >"$work/env/tools"
}

[[ -f $work/env/tools && $(<"$work/env/tools") == "${tools[*]}" ]] || install_tools

"$bin/ruff" check --no-cache .
"$bin/ruff" format --no-cache --check .
"$bin/mypy" --cache-dir "$work/mypy"

rm -rf "$work/dist"
# The environment lies in the checkout, as a user's does, and must stay out.
"$bin/python" -c "import scikit_build_core.build as b; b.build_sdist('$work/dist')"
sources=$(git ls-files CMakeLists.txt README.md pyproject.toml cmake docs include \
  python src third_party ':!python/check.sh' ':!python/tests')
diff <(sort <<<"$sources") <(tar -tzf "$work"/dist/*.tar.gz | cut -d/ -f2- |
  grep -vx PKG-INFO | sort)

# Beside the other builds, where ccache knows the library's units.
"$bin/pip" wheel -q --no-build-isolation --no-deps --no-index \
  --config-settings build-dir="$PWD/build-wheel" \
  --config-settings cmake.define.SHARDLENS_WERROR=ON --wheel-dir "$work/dist" .
"$bin/pip" install -q --no-deps --no-index --force-reinstall \
  --root-user-action ignore "$work"/dist/*.whl
module=$("$bin/python" -c "import shardlens._native as n; print(n.__file__)")
if ldd "$module" | grep libabsl_ | grep -v /shardlens/libraries/; then
  echo "The wheel needs those libraries from outside itself" >&2
  exit 1
fi

"$bin/pytest" -q -rs -p no:cacheprovider --durations 5 "$@"
