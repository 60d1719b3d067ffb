# Read by `make dist`, from the top of the repository.
name: smsgw
version: ${VERSION}
version_schema: none
arch: ${ARCH}
section: net
maintainer: The smsgw project
homepage: https://github.com/smsgw/smsgw
description: |
  SMS gateway that loses nothing
  Takes messages over SMPP and HTTP, stores them before it answers, passes
  them to carriers, and matches each delivery receipt to its message.
depends: [systemd]
umask: 0o022

contents:
  - {src: dist/stage/smsgw, dst: /usr/bin/smsgw, file_info: {mode: 0o755}}
  - {src: systemd/smsgw.service, dst: /usr/lib/systemd/system/smsgw.service}
  - {src: systemd/smsgw.socket, dst: /usr/lib/systemd/system/smsgw.socket}
  - {src: systemd/smsgw.sysusers, dst: /usr/lib/sysusers.d/smsgw.conf}
  - {dst: /etc/smsgw, type: dir}
  # Change this file seldom: dpkg asks everyone who has edited theirs what to do about it.
  - {src: systemd/smsgw.toml, dst: /etc/smsgw/smsgw.toml, type: config|noreplace, file_info: {mode: 0o640}}
  - {src: dist/stage/smsgw.1.gz, dst: /usr/share/man/man1/smsgw.1.gz}
  - {src: dist/stage/bash, dst: /usr/share/bash-completion/completions/smsgw}
  - {src: dist/stage/fish, dst: /usr/share/fish/vendor_completions.d/smsgw.fish}
  - {src: dist/stage/zsh, dst: /usr/share/zsh/vendor-completions/_smsgw, packager: deb}
  - {src: dist/stage/zsh, dst: /usr/share/zsh/site-functions/_smsgw, packager: rpm}
  - {src: systemd/smsgw.rules.yml, dst: /usr/share/smsgw/smsgw.rules.yml}
  - {src: docs/*.md, dst: /usr/share/doc/smsgw/}

scripts:
  postinstall: systemd/package/postinstall.sh
  preremove: systemd/package/preremove.sh
  postremove: systemd/package/postremove.sh
