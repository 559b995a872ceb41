//! Directory groups, and the rules that name them.

use crate::*;

/// An RFC 2307 group, which lists names.
fn flat(name: &str, gid: u32, members: &[&str]) -> String {
    let members: String = members
        .iter()
        .map(|name| format!("memberUid: {name}\n"))
        .collect();
    format!(
        "dn: cn={name},{BASE}\nobjectClass: posixGroup\ncn: {name}\ngidNumber: {gid}\n{members}\n"
    )
}

/// An RFC 2307bis group, which lists entries.
fn nesting(name: &str, gid: u32, members: &[&str]) -> String {
    let members: String = members
        .iter()
        .map(|entry| format!("member: {entry},{BASE}\n"))
        .collect();
    format!(
        "dn: cn={name},{BASE}\nobjectClass: groupOfNames\nobjectClass: extensibleObject\n\
         cn: {name}\ngidNumber: {gid}\n{members}\n"
    )
}

fn in_600_groups(limits: &str) -> Result<Sandbox> {
    let groups: Vec<_> = (30000..30600)
        .map(|gid| flat(&format!("unit{gid}"), gid, &[OFFICER]))
        .collect();
    Sandbox::with_directory(
        "",
        &Options {
            database: limits.into(),
            ..holding(&groups)
        },
    )
}

#[test]
fn a_group_of_names_resolves_with_its_members() -> Result<()> {
    let patrol = flat("patrol", 30001, &[OFFICER, "officer2", "local1", "root"]);
    let sandbox = Sandbox::with_directory("", &holding(&[patrol, flat("desk", 30002, &[])]))?;
    assert_eq!(
        sandbox.group_record("PATROL")?.unwrap()["groupName"],
        "patrol"
    );
    assert_eq!(sandbox.group_record(30002)?.unwrap()["groupName"], "desk");
    assert_eq!(sandbox.group_record("none")?, None);
    assert_eq!(sandbox.members_of("patrol")?, [OFFICER, "officer2"]);
    assert_eq!(sandbox.groups_of(OFFICER)?, ["officers", "patrol"]);
    assert!(sandbox.groups_of("local1")?.is_empty());
    Ok(())
}

#[test]
fn groups_nest_even_in_a_cycle() -> Result<()> {
    let unique = nesting("unique", 30004, &["cn=force"])
        .replace("groupOfNames", "groupOfUniqueNames")
        .replace("member:", "uniqueMember:");
    let groups = [
        nesting("shift", 30001, &[ENTRY, "cn=force"]),
        nesting("station", 30002, &["cn=shift", "cn=station", "cn=missing"]),
        nesting("force", 30003, &["cn=station", "uid=officer2"]),
        nesting("apart", 30005, &["uid=officer2"]),
        unique,
    ];
    let sandbox = Sandbox::with_directory("", &holding(&groups))?;
    assert_eq!(sandbox.members_of("unique")?, [OFFICER, "officer2"]);
    assert_eq!(sandbox.members_of("apart")?, ["officer2"]);
    assert_eq!(
        sandbox.groups_of(OFFICER)?,
        ["force", "officers", "shift", "station", "unique"]
    );
    Ok(())
}

#[test]
fn the_directory_supplies_no_local_or_system_group() -> Result<()> {
    let intruders = [
        ("root", 30001),
        ("LOCAL1", 30002),
        ("wheel", 0),
        ("system", 27),
        ("localgid", 10001),
    ];
    let groups = intruders.map(|(name, gid)| flat(name, gid, &[OFFICER]));
    let sandbox = Sandbox::with_directory("", &holding(&groups))?;
    assert_eq!(sandbox.groups_of(OFFICER)?, ["officers"]);
    for (name, gid) in intruders {
        assert_eq!(sandbox.group_record(name)?, None);
        assert_eq!(sandbox.group_record(gid)?, None);
        assert!(sandbox.members_of(name)?.is_empty());
        assert_eq!(sandbox.drop_in(&format!("{gid}.group")), None);
    }
    Ok(())
}

#[test]
fn only_a_rule_grants_a_local_group() -> Result<()> {
    let rules = "[directory.local_groups]\n'*' = ['video', 'missing']\nadministrators = ['sudo']";
    let groups = [
        flat("administrators", 30001, &[OFFICER]),
        flat("sudo", 30002, &["officer2"]),
    ];
    let sandbox = Sandbox::with_directory(rules, &holding(&groups))?;
    std::fs::write(sandbox.path("etc/group"), "sudo:x:27:\nvideo:x:44:\n")?;
    assert_eq!(
        sandbox.groups_of(OFFICER)?,
        ["administrators", "officers", "sudo", "video"]
    );
    assert_eq!(sandbox.groups_of("officer2")?, ["officers", "video"]);
    assert_eq!(sandbox.members_of("sudo")?, [OFFICER]);

    sandbox.slapd.set("cn=administrators", "memberUid", &[])?;
    assert_eq!(right_password(&sandbox, OFFICER)?, Code::Success);
    assert_eq!(sandbox.groups_of(OFFICER)?, ["officers", "video"]);
    Ok(())
}

#[test]
fn only_members_of_an_allowed_group_log_in_or_stay_in() -> Result<()> {
    let groups = [
        nesting("shift", 30001, &[ENTRY]),
        nesting("station", 30002, &["cn=shift"]),
    ];
    let sandbox = Sandbox::with_directory(
        "[directory]\nallowed_groups = ['Station']",
        &holding(&groups),
    )?;
    assert_told(
        &sandbox.unlock("officer2", &password_of("officer2"))?,
        Code::PermDenied,
        "not allowed",
    );
    assert_eq!(key_login(&sandbox, "officer2")?.code, Code::PermDenied);
    let session = sandbox.log_in(OFFICER)?.session;
    sandbox.slapd.delete("cn=shift")?;
    sandbox.riskctl(&["reload"])?;
    assert_eq!(lock_reason(&sandbox, &session)?, Some(Reason::Revoked));
    Ok(())
}

#[test]
fn more_groups_than_one_reply_holds_come_in_pages() -> Result<()> {
    let sandbox = in_600_groups("limits * size=500 size.pr=500 size.prtotal=unlimited")?;
    assert_eq!(right_password(&sandbox, OFFICER)?, Code::Success);
    assert_eq!(sandbox.groups_of(OFFICER)?.len(), 601);
    Ok(())
}

#[test]
fn a_servers_size_limit_costs_groups_but_not_the_login() -> Result<()> {
    let sandbox = in_600_groups("limits * size=500")?;
    assert_eq!(right_password(&sandbox, OFFICER)?, Code::Success);
    assert_eq!(sandbox.groups_of(OFFICER)?.len(), 500);
    eventually("the warning", || {
        Ok(sandbox.syslog().contains("size limit").then_some(()))
    })
}
