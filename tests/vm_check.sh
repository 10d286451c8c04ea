#!/bin/sh
# Runs inside the virtual machine of product/test_install.py, and prints a line for each thing that holds.
set -ex
export PIP_NO_INDEX=1 PIP_FIND_LINKS=/wheels
holds() { echo "HOLDS $1"; }
eventually() {
    for _ in $(seq 150); do
        "$@" && return
        sleep 1
    done
    false
}
has_restarted() { [ "$(systemctl show --value -p NRestarts myna)" = "$1" ] && systemctl is-active --quiet myna; }
health_has() { curl -sS localhost:8573/health | grep "$1"; }
# With none of the account's groups, like a session that began before the installer ran.
status_for() { setpriv --reuid "$1" --regid "$1" --clear-groups curl -sS -o /dev/null -w '%{http_code}' "localhost:8573$2"; }
admits() { [ "$(status_for "$1" /) $(status_for "$1" /drill/choices)" = "200 200" ]; }
refuses() { [ "$(status_for "$1" /) $(status_for "$1" /drill/choices) $(status_for "$1" /events)" = "403 403 403" ]; }
trap 'journalctl --no-pager -u myna' EXIT
useradd teacher
useradd pupil

SUDO_USER=teacher /checkout/systemd/install /wheels/myna-*.whl
systemctl is-active myna && systemctl is-enabled myna && holds active
curl -sS --data-binary @/checkout/examples/synthesised-order.flac localhost:8573/recognize | grep BHM && holds recognises
curl -sS -X PUT -d '{"say": "ni3 hao3"}' localhost:8573/prompt | grep ni3 && holds tones
admits teacher && admits myna && refuses pupil && holds admits-the-installer-only
usermod -aG myna-clients pupil && admits pupil && holds admits-a-new-member
gpasswd --delete pupil myna-clients && refuses pupil && holds refuses-a-former-member

eventually health_has 'found no microphone' && holds deaf-but-serving
modprobe snd-dummy && eventually health_has '"state": "open"' && holds hears-a-late-sound-card

kill -KILL "$(systemctl show --value -p MainPID myna)"
eventually has_restarted 1 && holds restarted
kill -STOP "$(systemctl show --value -p MainPID myna)"
eventually has_restarted 2 && holds watchdog

sed -i 's/^mode: always/mode: push/' /etc/myna/myna.yaml
systemctl reload myna && eventually health_has '"push"' && holds reloaded

echo mine > /var/lib/myna/kept
before=$(cat /etc/myna/* /var/lib/myna/kept | cksum)
/checkout/systemd/install --uninstall
! systemctl is-active myna && [ ! -e /opt/myna ] && holds uninstalled

groupdel myna-clients
PIP_FIND_LINKS=/earlier-wheels /earlier/systemd/install /earlier-wheels/myna-*.whl
admits pupil && holds earlier-release-runs
SUDO_USER=teacher /checkout/systemd/install /wheels/myna-*.whl
systemctl is-active myna && [ "$(find /opt/myna -maxdepth 1 -name 'release.*' | wc -l)" = 1 ] && holds upgraded
admits teacher && refuses pupil && holds admits-the-upgrader-only
[ "$before" = "$(cat /etc/myna/* /var/lib/myna/kept | cksum)" ] && holds files-kept
