"""The container's OpenLDAP server, as its administrator sees it."""

from collections.abc import Iterable
from dataclasses import dataclass

from bed.container import Container
from bed.device import password

AS_ADMINISTRATOR = "-x -H ldaps://ldap.test -D cn=admin,dc=test -w admin-password"


def dn(user: str) -> str:
    return f"uid={user},dc=test"


def person(name: str, uid: int) -> str:
    """LDIF for a user whose primary group is officers."""
    return (
        f"dn: {dn(name)}\nobjectClass: account\nobjectClass: posixAccount\nuid: {name}\n"
        f"cn: {name}\nuidNumber: {uid}\ngidNumber: 20000\nhomeDirectory: /home/{name}\n"
        f"loginShell: /bin/sh\nuserPassword: {password(name)}\n\n"
    )


def group(name: str, gid: int, members: Iterable[str]) -> str:
    """LDIF for an RFC 2307 group."""
    listed = "".join(f"memberUid: {member}\n" for member in members)
    return f"dn: cn={name},dc=test\nobjectClass: posixGroup\ngidNumber: {gid}\n{listed}\n"


@dataclass(frozen=True)
class Slapd:
    host: Container

    def tool(self, name: str, arguments: str = "", ldif: str = "") -> str:
        """Runs one of ldap-utils' programs."""
        command = f"LDAPTLS_CACERT=/etc/ldap/ca.pem {name} {AS_ADMINISTRATOR} {arguments}"
        return self.host.run(command, ldif.encode())

    def add(self, ldif: str) -> None:
        self.tool("ldapadd", ldif=ldif)

    def set(self, user: str, **attributes: str) -> None:
        changes = (f"replace: {name}\n{name}: {value}\n-\n" for name, value in attributes.items())
        self.tool("ldapmodify", ldif=f"dn: {dn(user)}\nchangetype: modify\n{''.join(changes)}")

    def impose_policy(self, user: str, **rules: str) -> None:
        """Gives the user a password policy of their own."""
        policy = f"cn={user}-policy,dc=test"
        self.add(
            f"dn: {policy}\nobjectClass: device\nobjectClass: pwdPolicy\n"
            "pwdAttribute: userPassword\n"
            + "".join(f"{name}: {value}\n" for name, value in rules.items())
        )
        self.set(user, pwdPolicySubentry=policy)

    def freeze(self) -> None:
        """The kernel still accepts connections, but nothing answers them."""
        self.host.run("systemctl kill --signal=STOP slapd")

    def thaw(self) -> None:
        self.host.run("systemctl kill --signal=CONT slapd")

    def stop(self) -> None:
        self.host.run("systemctl stop slapd")

    def start(self) -> None:
        self.host.run("systemctl start slapd")
