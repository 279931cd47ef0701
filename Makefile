# make demo                      the known answer: jigs against other tunes
# make CORPUS=ryan-types         a corpus or a folder, to results/NAME/report.html
# make CORPUS=tunes EXTRACT='--label field:R' TRAIN='--learner auto --learner tree'
# make slurm CORPUS=essen SHARDS=16 SLURM='--partition short --time 30'
# make test | test-lowest | lint | bench | docs | speech-music
#
# To use it in a project of your own, copy it and set MUSFEAT to the installed command.

PYTHON  ?= python3
VENV    ?= .venv
BIN     := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
MUSFEAT ?= $(BIN)/musfeat

CORPUS  ?= jigs
OUT     ?= results/$(subst :,-,$(notdir $(patsubst %/,%,$(CORPUS))))
EXTRACT ?= $(if $(wildcard $(CORPUS)),--label folder)
SPLIT   ?=
TRAIN   ?=
SHARDS  ?= 8
SLURM   ?=

INSTALLED := $(if $(filter $(BIN)/musfeat,$(MUSFEAT)),$(VENV)/installed)

.DELETE_ON_ERROR:
.PHONY: all demo slurm install test test-lowest lint bench docs speech-music FORCE

all: $(OUT)/scores.txt
	@cat $<

# A step's options are kept in a file that changes when they do, which makes the step stale.
quoted = '$(subst ','\'',$(1))'
line = printf '%s\n' $(call quoted,$(1))
unless_kept = $(shell $(call line,$(2)) | cmp -s - $(OUT)/$(1).options || echo FORCE)
remember = @mkdir -p $(@D); $(call line,$(1)) > $@
# Make cannot depend on names with spaces, so find looks for inputs newer than the table.
INPUTS := $(wildcard $(CORPUS) corpora.yaml *.csv *.py)
CHANGED := $(and $(INPUTS),$(wildcard $(OUT)/features.tab),$(shell find -L $(INPUTS) -newer $(OUT)/features.tab | head -1))

$(OUT)/extract.options: $(call unless_kept,extract,$(CORPUS) $(EXTRACT))
	$(call remember,$(CORPUS) $(EXTRACT))
$(OUT)/split.options: $(call unless_kept,split,$(SPLIT))
	$(call remember,$(SPLIT))
$(OUT)/train.options: $(call unless_kept,train,$(TRAIN))
	$(call remember,$(TRAIN))

$(OUT)/features.tab: $(OUT)/extract.options $(if $(CHANGED),FORCE) | $(INSTALLED)
	$(MUSFEAT) extract $(CORPUS) -o $@ $(EXTRACT)

# One run makes both tables. A pattern rule says so in every version of Make.
%/train.tab %/test.tab: %/features.tab %/split.options
	$(MUSFEAT) split $< --train $*/train.tab --test $*/test.tab $(SPLIT)

$(OUT)/models/manifest.json: $(OUT)/train.tab $(OUT)/train.options
	$(MUSFEAT) train $< -o $(@D) $(TRAIN)

$(OUT)/scores.txt: $(OUT)/test.tab $(OUT)/models/manifest.json
	$(MUSFEAT) evaluate $< --models $(OUT)/models --report $(OUT)/report.html > $@

demo:
	@$(MAKE) --no-print-directory CORPUS=jigs OUT=results/demo EXTRACT='--features starter' \
		SPLIT='--method alternate' TRAIN='--learner knn --learner tree'

slurm: | $(INSTALLED)
	$(MUSFEAT) extract $(CORPUS) -o $(OUT)/features.tab $(EXTRACT) --slurm $(SHARDS) $(SLURM)

# What follows is for a checkout of musfeat itself.

CONSTRAINTS ?= constraints.txt

install: $(VENV)/installed

$(VENV)/installed: pyproject.toml $(CONSTRAINTS)
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python -c $(CONSTRAINTS) -e '.[audio,dev]'
	$(BIN)/python -m compileall -q musfeat
	touch $@

test: install
	$(BIN)/python -m pytest -n auto $(PYTEST)

# The same tests with each dependency at the lowest version that pyproject.toml allows.
test-lowest: install
	mkdir -p build
	$(BIN)/uv pip compile --quiet --python $(BIN)/python --resolution lowest-direct --extra audio \
		--no-deps pyproject.toml -o build/lowest.txt --upgrade
	$(MAKE) --no-print-directory test VENV=build/lowest CONSTRAINTS=build/lowest.txt

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: install
	$(BIN)/python -m benchmarks $(BENCH)

docs: install
	$(BIN)/python -m docs.generate

speech-music: install
	$(BIN)/uv pip install --quiet --python $(BIN)/python -c $(CONSTRAINTS) pyworld
	$(BIN)/python -m training.speech_music
