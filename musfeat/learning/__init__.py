"""Learners, scoring and audits. The only importer of Orange."""
