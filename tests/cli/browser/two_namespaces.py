"""Run by test_network.py in a network namespace of its own: the host is here, and the phone in a second one."""

import os
import socket
import subprocess
import sys

from serving import Remote, Server

HOST, PHONE = "192.168.77.1", "192.168.77.2"


def ip(*commands):
    for command in commands:
        subprocess.run(["ip", *command.split()], check=True)


def phone():
    print("ready", flush=True)
    address = input()
    ip(f"address add {PHONE}/24 dev phone0", "link set phone0 up")
    table = Remote(address)
    assert table.request("")[0] == 200
    ann = table.sit(seat=0)
    assert address in ann.screen["invitation"]
    print(ann.play()["news"][-1]["text"])
    try:
        socket.create_connection((HOST, 8001), timeout=30)
    except ConnectionRefusedError:
        print("without --lan: refused")


def host():
    command = ["unshare", "--net", sys.executable, __file__, "phone"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as other:
        other.stdout.readline()
        ip(f"link add wlan0 type veth peer name phone0 netns {other.pid}", f"address add {HOST}/24 dev wlan0")
        ip("link set wlan0 up", "link set lo up")
        game = ["tic_tac_toe", "--humans", "Ann,Bo"]
        servers = [Server(*game, *flags, errors=os.devnull) for flags in (["--lan"], ["--port", 8001])]
        try:
            print(f"invited to {servers[0].address}")
            print(other.communicate(f"{servers[0].address}\n")[0], end="")
        finally:
            for server in servers:
                server.kill()


if __name__ == "__main__":
    phone() if sys.argv[1:] else host()
