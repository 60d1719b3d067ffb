#!/bin/sh
# Run by dpkg and rpm alike, after an installation or an upgrade.
set -e

systemd-sysusers smsgw.conf
[ -e /var/lib/smsgw ] || install -d -o smsgw -g smsgw -m 0700 /var/lib/smsgw

# The group did not exist when the file was unpacked. An owner that the operator chose stays.
config=/etc/smsgw/smsgw.toml
if [ "$(stat -c %U:%G "$config" 2>/dev/null)" = root:root ]; then
	chgrp smsgw "$config"
fi

# A first installation starts nothing, so the data folder stays empty for a restore.
if [ -d /run/systemd/system ]; then
	systemctl daemon-reload
	systemctl try-restart smsgw.service || echo "smsgw did not start again; see: systemctl status smsgw" >&2
fi

# dpkg says "configure" and the version before, if any; rpm counts the versions that are installed.
if [ "$1:${2-}" = configure: ] || [ "$1" = 1 ]; then
	echo "smsgw is installed. Next: sudo smsgw init"
fi
