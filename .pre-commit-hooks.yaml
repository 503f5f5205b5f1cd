- id: ruleproof
  name: ruleproof verify
  description: Prove, explore and test the project's contracts.
  entry: ruleproof verify
  language: python
  files: '(?i)(\.(py|vdmsl|vdm)|(^|/)pyproject\.toml)$'
  pass_filenames: false
  require_serial: true
