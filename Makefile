PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin

.PHONY: demo test integration lint benchmarks prolog browser virtuoso libreoffice firefox nginx iproute

demo: prolog $(VENV)/.installed
	@$(BIN)/likewise estimate example:houses --quantity price --case 17

test: prolog browser $(VENV)/.installed-dev
	$(BIN)/pytest -q -n 2 --dist worksteal -m "not integration"

# The tests that take long or install packages.
integration: prolog browser virtuoso libreoffice firefox nginx iproute $(VENV)/.installed-dev
	$(BIN)/pytest -q -m integration

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmarks: prolog $(VENV)/.installed-benchmarks
	for name in accuracy steadiness steps intervals spoiled speed strategies copycat classics structure paper messy graphs knowledge serving forms commands entailment prolog valuation risk; do $(BIN)/python -m benchmarks.$$name || exit; done

prolog:
	@sh scripts/install.sh swipl SWI-Prolog swi-prolog-nox swi-prolog

# Without Chromium, the browser tests are skipped.
browser:
	-@sh scripts/install.sh chromium Chromium chromium chromium

# Only the programs: the test starts a server of its own on loopback. Without them, it is skipped.
virtuoso:
	-@sh scripts/install.sh virtuoso-t Virtuoso virtuoso-opensource-7-bin virtuoso

# It recomputes the workbooks. Without it, that test is skipped.
libreoffice:
	-@sh scripts/install.sh soffice LibreOffice libreoffice-calc-nogui libreoffice

firefox:
	-@command -v firefox >/dev/null || sh scripts/install.sh firefox-esr Firefox firefox-esr firefox

# The tests start a proxy of their own on loopback, so the system's service is turned off if this installs it.
nginx:
	-@sh scripts/install.sh nginx nginx nginx nginx nginx

# It joins the network namespaces in which a server and a client are two hosts. Only Linux has those.
iproute:
	-@[ "$$(uname)" != Linux ] || sh scripts/install.sh ip iproute2 iproute2 iproute2

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit("Likewise needs Python 3.11 or later. Run: make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	@$(PYTHON) -m venv $(VENV) || { rm -rf $(VENV); echo "Run: sudo apt-get install python3-venv"; exit 1; }

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	@echo "Installing Likewise into $(VENV)"
	@$(BIN)/python -m pip install --quiet --editable ".[web]"
	@touch $@

$(VENV)/.installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	@touch $@ $(VENV)/.installed
