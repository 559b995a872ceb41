"""A device whose directory is Samba, as an Active Directory server."""

from bed.container import Image
from bed.device import PACKAGES, Device
from bed.wait import until

BASE = "DC=ad,DC=test"
READER = f"CN=reader,CN=Users,{BASE}"


def image_with_samba(suite: str) -> Image:
    # nmbd would hold up the first boot, waiting for a network.
    mask = '--customize-hook=chroot "$1" systemctl mask smbd nmbd winbind'
    return Image.bootstrap(suite, [*PACKAGES, "samba-ad-dc", "samba-ad-provision"], mask)


class DomainDevice(Device):
    """`provision-samba` describes the domain."""

    def join(self) -> str:
        """Runs `riskctl setup` with no more than an administrator has to give."""
        self.await_samba()
        server = "--uri ldaps://ldap.test --ca-file /etc/ldap/ca.pem"
        account = f"--bind-dn {READER} --bind-password-file /root/reader-password"
        return self.run(f"riskctl setup --yes {server} {account}")

    def ldap(self, tool: str, user: str, typed: str, arguments: str = "") -> str:
        """What one of ldap-utils' programs prints, whether or not it succeeds."""
        login = f"-x -H ldaps://ldap.test -D {user}@ad.test -w {typed}"
        return self.attempt(f"LDAPTLS_CACERT=/etc/ldap/ca.pem {tool} {login} {arguments}").output

    def accepts(self, user: str, typed: str) -> bool:
        """Whether Samba itself takes this password."""
        return "result: 0 Success" in self.ldap("ldapsearch", user, typed, "-s base 1.1")

    def await_samba(self) -> None:
        until(lambda: self.accepts("reader", "reader-password"), "Samba to answer")
