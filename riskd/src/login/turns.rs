//! One guess at a time, so that a burst of them cannot outrun the count.

use parking_lot::Mutex;
use policy::Route;
use protocol::Uid;
use std::collections::BTreeMap;
use std::sync::{Arc, Weak};
use tokio::sync::OwnedMutexGuard;

type Queue = tokio::sync::Mutex<()>;

/// A queue per user and route: the network never holds up someone at the device.
#[derive(Default)]
pub struct Turns(Mutex<BTreeMap<(Uid, Route), Weak<Queue>>>);

impl Turns {
    pub async fn take(&self, uid: Uid, route: Route) -> OwnedMutexGuard<()> {
        self.queue(uid, route).lock_owned().await
    }

    fn queue(&self, uid: Uid, route: Route) -> Arc<Queue> {
        let mut queues = self.0.lock();
        queues.retain(|_, queue| queue.strong_count() > 0);
        let queue = queues
            .get(&(uid, route))
            .and_then(Weak::upgrade)
            .unwrap_or_default();
        queues.insert((uid, route), Arc::downgrade(&queue));
        queue
    }
}
