packages:
  - packages/*
  - apps/*

allowBuilds:
  "@parcel/watcher": false
  "@swc/core": false
  esbuild: false
  pnpm: false
  protobufjs: false
  unrs-resolver: false

# `npm start` installs only what it needs, so a part of the workspace may be missing on purpose.
verifyDepsBeforeRun: false

catalog:
  tiktoken: ^1.0.22
  zod: ^4.6.7
