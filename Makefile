# Every target makes the environment in .conda/ when it is missing or out of date.
ENV := $(CURDIR)/.conda
CONDA ?= $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))))

ifeq ($(CONDA),)
CREATE := python3 -m venv --clear "$(ENV)" && "$(ENV)/bin/pip" install --editable ".[quarto]"
RUN := PATH="$(ENV)/bin:$$PATH"
else
CREATE := rm -rf "$(ENV)" && "$(CONDA)" env create --yes --quiet --prefix "$(ENV)" --file environment.yml
# Quarto's conda package finds pandoc and Typst through variables that only activation sets.
RUN := "$(CONDA)" run $(if $(filter conda,$(notdir $(CONDA))),--no-capture-output) --prefix "$(ENV)"
endif

.PHONY: book test lint check-book bench clean

book: .conda/.made
	$(RUN) quarto render

test: .conda/.made-dev
	$(RUN) pytest --numprocesses 2 --dist loadfile

lint: .conda/.made-dev
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(RUN) lint-imports

# Reads the book that `make book` left, and renders reports of its own. Needs Chromium and npm.
check-book: .conda/.made-dev .conda/axe
	$(RUN) pytest -m book --numprocesses 2 --dist loadfile

bench: .conda/.made-dev
	$(RUN) python -m benchmarks $(PARTS)

clean:
	rm -rf _book _freeze .heartbook .quarto results

.conda/.made: environment.yml pyproject.toml
	$(CREATE)
	touch $@

.conda/axe: .conda/.made
	npm install --silent --no-save --prefix $@ axe-core@4
	touch $@

.conda/.made-dev: .conda/.made tests/oracles.txt
	$(RUN) pip install --quiet --editable ".[dev]"
	$(RUN) pip install --quiet --no-deps --requirement tests/oracles.txt
	touch $@
