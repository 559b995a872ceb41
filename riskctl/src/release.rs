//! `riskctl release`.

use crate::access::prove;
use crate::daemon;
use crate::terminal::say;
use protocol::socket::Request;
use riskd::Paths;

pub async fn run(held: &str, paths: &Paths) -> anyhow::Result<()> {
    let uid = nix::unistd::getuid().as_raw();
    let status = daemon::status().await?;
    match status
        .users
        .iter()
        .find(|user| user.uid == uid && user.supervisor)
    {
        Some(supervisor) => prove::send(paths, &supervisor.name, |attempt, password| {
            Request::Release {
                attempt,
                password,
                held: held.into(),
            }
        })?,
        None => daemon::call(async |riskd| riskd.release(held).await).await?,
    }
    say!("Released {held}. Their own password now opens the device.")
}
