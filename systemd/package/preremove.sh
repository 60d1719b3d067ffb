#!/bin/sh
# On an upgrade the gateway keeps running until the new version restarts it.
set -e

if [ "$1" = remove ] || [ "$1" = 0 ]; then
	if [ -d /run/systemd/system ]; then
		systemctl stop smsgw.socket smsgw.service
	fi
	systemctl --no-reload disable smsgw.socket smsgw.service || true
fi
