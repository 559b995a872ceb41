//! Directory users, as the system sees them.

use crate::*;
use sandbox::LOCAL_ACCOUNT;
use serde_json::json;

fn name_of(sandbox: &Sandbox, key: impl Into<Value>) -> Result<Option<String>> {
    let record = sandbox.user_record(key)?;
    Ok(record.map(|record| record["userName"].as_str().unwrap().into()))
}

#[test]
fn a_user_resolves_by_name_and_by_uid() -> Result<()> {
    let sandbox = Sandbox::new("")?;
    let record = sandbox.user_record(OFFICER)?.unwrap();
    let fields = ["uid", "gid", "shell", "homeDirectory"].map(|field| &record[field]);
    assert_eq!(
        json!(fields),
        json!([UID, 20000, "/bin/sh", sandbox.path("home/officer1")])
    );
    assert_eq!(name_of(&sandbox, 20002)?.unwrap(), "officer2");
    assert_eq!(name_of(&sandbox, "nobody1")?, None);
    assert_eq!(name_of(&sandbox, 29999)?, None);
    Ok(())
}

#[test]
fn a_user_once_seen_resolves_offline_and_with_riskd_stopped() -> Result<()> {
    let mut sandbox = Sandbox::new("")?;
    sandbox.log_in(OFFICER)?;
    sandbox.slapd.stop();
    sandbox.stop_riskd()?;
    for file in ["officer1.user", "20001.user"] {
        assert_eq!(sandbox.drop_in(file).unwrap()["uid"], UID);
    }
    for file in ["officers.group", "20000.group"] {
        assert_eq!(sandbox.drop_in(file).unwrap()["gid"], 20000);
    }
    sandbox.start_riskd()?;
    assert_eq!(name_of(&sandbox, UID)?.unwrap(), OFFICER);
    assert_eq!(sandbox.groups_of(OFFICER)?, ["officers"]);
    assert_eq!(name_of(&sandbox, "officer2")?, None);
    Ok(())
}

#[test]
fn a_frozen_directory_hangs_no_look_up() -> Result<()> {
    let sandbox = Sandbox::new("[directory]\ntimeout = '1h'")?;
    sandbox.user_record(OFFICER)?;
    sandbox.slapd.daemon()?.freeze()?;
    assert_eq!(name_of(&sandbox, UID)?.unwrap(), OFFICER);
    assert_eq!(name_of(&sandbox, "officer2")?, None);
    assert_eq!(sandbox.members_of("officers")?, [OFFICER]);
    Ok(())
}

#[test]
fn any_letter_case_and_any_alias_give_one_name_and_one_count() -> Result<()> {
    let sandbox = Sandbox::new("")?;
    sandbox.slapd.set(ENTRY, "uid", &["alias1", OFFICER])?;
    let spellings = ["OFFICER1", "Officer1", "alias1"];
    for typed in spellings {
        assert_eq!(name_of(&sandbox, typed)?.unwrap(), OFFICER);
    }
    assert_eq!(sandbox.drop_in("alias1.user"), None);
    sandbox.log_in(OFFICER)?;
    for typed in spellings {
        sandbox.riskctl(&["lock"])?;
        sandbox.unlock(typed, "wrong")?;
        assert_eq!(sandbox.user(OFFICER)?.tries_left, Some(4));
        assert_eq!(
            sandbox.unlock(typed, &password_of(OFFICER))?.code,
            Code::Success
        );
        assert_eq!(standing(&sandbox, OFFICER)?, LOW);
    }
    Ok(())
}

#[test]
fn the_directory_supplies_no_local_name_and_no_local_or_system_id() -> Result<()> {
    let in_group = |name, uid, gid: u32| {
        account(name, uid).replace("gidNumber: 20000", &format!("gidNumber: {gid}"))
    };
    let intruders = [
        ("root", 20010, 20000),
        ("Local1", 20011, 20000),
        ("superuser", 0, 20000),
        ("system", 999, 20000),
        ("localuid", LOCAL_ACCOUNT.1, 20000),
        ("overflow", 65534, 20000),
        ("negative", u32::MAX, 20000),
        ("rootgid", 20012, 0),
        ("systemgid", 20013, 27),
        ("localgid", 20014, LOCAL_ACCOUNT.1),
    ];
    let entries = intruders.map(|(name, uid, gid)| in_group(name, uid, gid));
    let sandbox = Sandbox::with_directory("", &holding(&entries))?;
    for (name, uid, _) in intruders {
        assert_eq!(right_password(&sandbox, name)?, Code::Ignore, "{name}");
        assert_eq!(name_of(&sandbox, name)?, None);
        assert_eq!(name_of(&sandbox, uid)?, None);
        assert_eq!(sandbox.drop_in(&format!("{name}.user")), None);
    }
    assert!(!sandbox.slapd.log()?.contains("BIND dn=\"uid="));
    Ok(())
}

#[test]
fn a_local_account_made_later_wins_too() -> Result<()> {
    let sandbox = Sandbox::new("")?;
    cache_password(&sandbox)?;
    std::fs::write(
        sandbox.path("etc/passwd"),
        "officer1:x:1500:1500::/:/bin/sh\n",
    )?;
    assert_eq!(name_of(&sandbox, UID)?, None);
    assert_eq!(right_password(&sandbox, OFFICER)?, Code::Ignore);
    sandbox.riskctl(&["reload"])?;
    eventually("the drop-in to go", || {
        Ok(sandbox.drop_in("20001.user").is_none().then_some(()))
    })
}

#[test]
fn of_two_entries_with_one_name_only_the_one_known_before_counts() -> Result<()> {
    let sandbox = Sandbox::with_directory("", &holding(&[account("twin", 20003)]))?;
    cache_password(&sandbox)?;
    sandbox
        .slapd
        .set("uid=twin", "uid", &["twin", OFFICER, "officer2"])?;
    assert_eq!(name_of(&sandbox, "officer2")?, None);
    assert_eq!(right_password(&sandbox, "officer2")?, Code::Ignore);
    assert_eq!(
        try_password(&sandbox, OFFICER, &password_of("twin"))?.code,
        Code::AuthErr
    );
    assert_eq!(right_password(&sandbox, OFFICER)?, Code::Success);
    Ok(())
}

#[test]
fn a_second_entry_with_a_known_uid_does_not_take_it_over() -> Result<()> {
    let sandbox = Sandbox::with_directory("", &holding(&[account("twin", UID)]))?;
    assert_eq!(name_of(&sandbox, UID)?, None);
    sandbox.log_in(OFFICER)?;
    sandbox.riskctl(&["lock"])?;
    assert_eq!(name_of(&sandbox, "twin")?, None);
    assert_eq!(right_password(&sandbox, "twin")?, Code::Ignore);
    assert_eq!(standing(&sandbox, OFFICER)?.0, Level::Medium);
    await_cached(&sandbox, UID, true)
}

#[test]
fn a_moved_entry_logs_in_at_the_first_try() -> Result<()> {
    let unit = format!("dn: ou=north,{BASE}\nobjectClass: organizationalUnit\nou: north\n\n");
    let sandbox = Sandbox::with_directory("", &holding(&[unit]))?;
    sandbox.log_in(OFFICER)?;
    sandbox.slapd.rename(ENTRY, "uid=officer1,ou=north")?;
    assert_eq!(right_password(&sandbox, OFFICER)?, Code::Success);
    assert_eq!(standing(&sandbox, OFFICER)?, LOW);
    Ok(())
}

#[test]
fn a_renamed_user_is_locked_and_unlocks_under_the_new_name() -> Result<()> {
    let sandbox = Sandbox::new("")?;
    let session = sandbox.log_in(OFFICER)?.session;
    sandbox.slapd.rename(ENTRY, "uid=officer9")?;
    sandbox.riskctl(&["reload"])?;
    sandbox.await_lock(&session, true)?;
    // A locker finds the name by the uid.
    eventually("the new name", || {
        Ok(name_of(&sandbox, UID)?.filter(|name| name == "officer9"))
    })?;
    assert_eq!(right_password(&sandbox, OFFICER)?, Code::Ignore);
    assert_eq!(
        sandbox.unlock("officer9", &password_of(OFFICER))?.code,
        Code::Success
    );
    assert_eq!(sandbox.drop_in("officer1.user"), None);
    sandbox.await_lock(&session, false)
}

#[test]
fn a_changed_uid_ends_the_old_one() -> Result<()> {
    let sandbox = Sandbox::new("")?;
    let session = sandbox.log_in(OFFICER)?.session;
    await_cached(&sandbox, UID, true)?;
    sandbox.slapd.set(ENTRY, "uidNumber", &["20009"])?;
    // The caller has looked up the old uid, and must not go on with it.
    assert_eq!(right_password(&sandbox, OFFICER)?, Code::PermDenied);
    sandbox.await_lock(&session, true)?;
    await_cached(&sandbox, UID, false)?;
    assert_eq!(name_of(&sandbox, UID)?, None);
    assert_eq!(sandbox.drop_in("officer1.user").unwrap()["uid"], 20009);
    assert_eq!(right_password(&sandbox, OFFICER)?, Code::Success);
    Ok(())
}

#[test]
fn a_bad_varlink_call_gets_an_error_or_a_closed_socket() -> Result<()> {
    let sandbox = Sandbox::new("")?;
    let call = |method: &str, parameters: Value| {
        let method = format!("io.systemd.UserDatabase.{method}");
        format!(
            "{}\0",
            json!({ "method": method, "parameters": parameters })
        )
    };
    let service = "org.riskauth.Riskd";
    let user = |name: &str, uid: i64| {
        call(
            "GetUserRecord",
            json!({ "userName": name, "uid": uid, "service": service }),
        )
    };
    for (call, error) in [
        (call("Other", json!({})), "MethodNotFound"),
        (
            call("GetUserRecord", json!({ "userName": OFFICER })),
            "BadService",
        ),
        (user(OFFICER, 20002), "ConflictingRecordFound"),
        (user("../officer1", 20001), "NoRecordFound"),
    ] {
        assert_mentions(
            &sandbox.varlink(call.as_bytes())?[0]["error"].to_string(),
            &[error],
        );
    }
    let (oversized, nested) = (
        user(&"x".repeat(1 << 20), 1),
        format!("{{\"a\":{}\0", "[".repeat(4000)),
    );
    for call in [
        "\0",
        "not json\0",
        "{}\0",
        "{\"method\":",
        &user(OFFICER, -1),
        &oversized,
        &nested,
    ] {
        assert!(sandbox.varlink(call.as_bytes())?.is_empty());
    }
    assert_eq!(
        sandbox
            .varlink(user(OFFICER, 20001).repeat(2).as_bytes())?
            .len(),
        2
    );
    Ok(())
}
