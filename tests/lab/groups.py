"""Hosts that join and leave IPoIB's broadcast group."""

from functools import partial

from .fabric import Port
from .manager import Manager
from .stage import REQUEST, Stage

# The group, and the ComponentMask of IPoIB's join.
BROADCAST = "ff12:401b:ffff::ffff:ffff 0x10083"


def in_tree(stage: Stage, port: Port) -> bool:
    return "tree: 1" in stage.observe(f"{REQUEST} tree {stage.lids[port]} {port.number}")


def join(stage: Stage, manager: Manager, hosts: list[str]) -> None:
    """Returns once the manager has built their tree."""
    stage.story.append(f"{len(hosts)} multicast members")
    stage.build_request()
    for host in hosts:
        stage.run(f"{REQUEST} join {BROADCAST}", host)
    peers = stage.fabric.peers()
    for host in hosts:
        manager.wait(partial(in_tree, stage, peers[Port(host, 1)]), "a multicast tree")
    manager.settle()


def leave(stage: Stage, manager: Manager, host: str) -> None:
    stage.story.append("a member left")
    stage.run(f"{REQUEST} leave {BROADCAST}", host)
    port = stage.fabric.peers()[Port(host, 1)]
    manager.wait(lambda: not in_tree(stage, port), "a smaller multicast tree")
    manager.settle()


def some_members(stage: Stage) -> list[str]:
    hosts = stage.other_hosts()
    return stage.rng.sample(hosts, min(stage.rng.randint(2, 5), len(hosts)))
