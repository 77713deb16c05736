PYTHON ?= python3
BIN := .venv/bin
CHROMIUM := command -v chromium || command -v chromium-browser || command -v google-chrome \
	|| scripts/install-chromium.sh

.PHONY: run test test-peers test-deployment test-engines test-jupyter lint compat bench fuzz image-check screenshots references lock

run: .venv/run.stamp
	$(BIN)/descent-lab serve $(ARGS)

test: .venv/test.stamp
	@$(CHROMIUM)
	$(BIN)/pytest $(ARGS)

test-peers: .venv/peers.stamp
	$(BIN)/pytest tests/peers/*.py

test-deployment: .venv/test.stamp
	$(BIN)/pytest tests/deployment/*.py

test-engines: .venv/test.stamp
	scripts/install-engines.sh
	$(BIN)/pytest tests/engines/test_*.py $(ARGS)

test-jupyter: .venv/test.stamp
	@$(CHROMIUM)
	$(BIN)/pytest tests/jupyter/test_*.py $(ARGS)

lint: .venv/test.stamp compat
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	npx biome ci .
	npx tsc -p .
	npx dockerfile-utils lint Dockerfile

# tsc's `lib` stops what only types reveal, such as iterator helpers. ESLint reads no HTML.
compat: node_modules/.stamp
	npx eslint --max-warnings 0 static
	! grep -rnE '\spopover(target)?[ =>]' templates

bench: .venv/peers.stamp
	$(BIN)/python -m benchmarks $(ARGS)

fuzz: .venv/test.stamp
	$(BIN)/pip install -q atheris
	$(BIN)/python scripts/fuzz.py -max_total_time=$(or $(SECONDS),180) -timeout=5

image-check:
	scripts/image-check.sh

screenshots: .venv/test.stamp
	$(BIN)/python -m scripts.screenshots

references: .venv/peers.stamp
	$(BIN)/python -m tests.reference.make

lock: .venv/run.stamp
	$(BIN)/pip install -q uv
	$(BIN)/uv pip compile -q pyproject.toml --universal --python-version 3.11 --generate-hashes \
		--no-header --no-annotate -o requirements/run.txt
	$(BIN)/uv pip compile -q pyproject.toml --universal --python-version 3.11 --generate-hashes \
		--no-header --no-annotate --extra test -c requirements/run.txt -o requirements/test.txt

.venv/run.stamp: requirements/run.txt pyproject.toml
	$(PYTHON) -m venv .venv
	@echo "Installing Descent Lab into .venv"
	$(BIN)/pip install -q --require-hashes -r requirements/run.txt
	$(BIN)/pip install -q --no-deps -e .
	@touch $@

.venv/test.stamp: requirements/test.txt .venv/run.stamp
	$(BIN)/pip install -q --require-hashes -r requirements/test.txt
	@touch $@

.venv/peers.stamp: .venv/test.stamp
	$(BIN)/pip install -q -e ".[peers]"
	@touch $@

node_modules/.stamp: package-lock.json
	npm ci --no-audit --no-fund
	@touch $@
