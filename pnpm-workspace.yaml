packages:
  - packages/*
  - apps/*

allowBuilds:
  "@swc/core": false
  esbuild: false
  protobufjs: false

# The scripts in scripts/ install what each command needs, and no more.
verifyDepsBeforeRun: false

catalog:
  tiktoken: ^1.0.22
  zod: ^4.6.7
