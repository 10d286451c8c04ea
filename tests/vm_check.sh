#!/bin/sh
# Runs inside the virtual machine of test_install.py, and prints a line for each thing that holds.
set -ex
export PIP_NO_INDEX=1 PIP_FIND_LINKS=/wheels
holds() { echo "HOLDS $1"; }
restarts_reach() {
    for _ in $(seq 150); do
        [ "$(systemctl show --value -p NRestarts myna)" = "$1" ] && systemctl is-active --quiet myna && return
        sleep 1
    done
    false
}
trap 'journalctl --no-pager -u myna' EXIT

/checkout/systemd/install /wheels/myna-*.whl
systemctl is-active myna && systemctl is-enabled myna && holds active
curl -sS --data-binary @/checkout/examples/synthesised-order.flac localhost:8573/recognize | grep BHM && holds recognises
curl -sS -X PUT -d '{"say": "ni3 hao3"}' localhost:8573/prompt | grep ni3 && holds tones
curl -sS localhost:8573/health | grep 'found no microphone' && holds deaf-but-serving

kill -KILL "$(systemctl show --value -p MainPID myna)"
restarts_reach 1 && holds restarted
kill -STOP "$(systemctl show --value -p MainPID myna)"
restarts_reach 2 && holds watchdog

sed -i 's/^mode: always/mode: push/' /etc/myna/myna.yaml
systemctl reload myna && sleep 15
curl -sS localhost:8573/health | grep '"push"' && holds reloaded

echo mine > /var/lib/myna/kept
before=$(cat /etc/myna/* /var/lib/myna/kept | cksum)
/checkout/systemd/install /wheels/myna-*.whl
systemctl is-active myna && [ "$(find /opt/myna -maxdepth 1 -name 'release.*' | wc -l)" = 1 ] && holds upgraded
/checkout/systemd/install --uninstall
! systemctl is-active myna && [ ! -e /opt/myna ] && holds uninstalled
[ "$before" = "$(cat /etc/myna/* /var/lib/myna/kept | cksum)" ] && holds files-kept
