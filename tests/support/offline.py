"""Stops this process from connecting to, or looking up, anything but loopback."""

from ipaddress import ip_address

attempts = []


def audit(event, arguments):
    """For `sys.addaudithook`: it runs before the system call, so nothing is sent."""
    if event in ("socket.connect", "socket.sendto", "socket.sendmsg"):
        host = arguments[1][0] if isinstance(arguments[1], tuple) else None
    elif event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"):
        host = arguments[0]
    else:
        return
    host = host.decode() if isinstance(host, bytes) else host
    if host and not _is_loopback(host):
        attempts.append(f"{event} {host}")
        raise PermissionError(f"tests may reach loopback only, not {host}")


def _is_loopback(host):
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
