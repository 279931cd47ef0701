"""The learners: `auto`, the majority learner and the classic ones."""
