PYTHON ?= python3
GAME ?= switch_house
TESTS := not slow
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: play test slow lint bench docs site pyodide vscode test-install test-lowest

play: .venv/play
	$(BIN)/gdl play $(GAME)

test: .venv/test
	$(BIN)/python -m pytest -n auto --dist worksteal -rfEs -m "$(TESTS)"

slow: .venv/test
	$(BIN)/python -m pytest -n auto --dist worksteal -rfEs -m slow

test-install: .venv/test
	$(BIN)/python .ci/try_install.py

test-lowest: .venv/test
	$(BIN)/python .ci/try_lowest.py

lint: .venv/lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/gdl format --check rules docs/examples cli/commands/starter.gdl
	$(BIN)/python .ci/typecheck.py

bench: .venv/test
	$(BIN)/python tests/benchmarks/run.py $(ONLY)

docs: .venv/play
	$(BIN)/python docs/build.py build/manual

# With RUNTIME=FOLDER, each game gets its own copy of Pyodide.
site: .venv/play
	$(BIN)/python docs/build.py build/site --games $(if $(RUNTIME),--runtime $(RUNTIME))

# The tests and the benchmark of `gdl share` use this copy of Pyodide.
pyodide: .venv/play
	npm install --prefix build --no-save --no-audit --no-fund \
		pyodide@$$($(BIN)/python -c "from gdl.cli.share.third_party import PYODIDE; print(PYODIDE)")

vscode: docs/vscode/node_modules
	mkdir -p build
	cd docs/vscode && npm run --silent package -- --out ../../build/tabletop-gdl.vsix

docs/vscode/node_modules: docs/vscode/package.json
	cd docs/vscode && npm install --no-audit --no-fund
	touch $@

$(BIN):
	$(PYTHON) -m venv .venv

# Each of these files marks that one set of packages is installed. Playing uses few of the libraries' modules, so those
# are compiled as they are first imported.
.venv/play: pyproject.toml | $(BIN)
	$(BIN)/python -m pip install --quiet --no-compile --editable .
	$(BIN)/python -m compileall -q gdl interpreter cli
	touch $@

.venv/test .venv/lint: pyproject.toml | $(BIN)
	$(BIN)/python -m pip install --quiet --editable ".[$(@F)]"
	$(BIN)/python -m compileall -q gdl interpreter cli
	touch $@
