- id: prism-check
  name: Check Karmada policies
  description: Runs kubectl prism check on every environment of the repository. The plugin must be on the PATH.
  entry: kubectl-prism check --repo .
  language: system
  pass_filenames: false
  # A deleted file can break a policy too, and pre-commit does not list those.
  always_run: true
