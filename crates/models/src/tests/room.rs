//! What is refused before any request.

use sha2::{Digest, Sha256};

use super::{Fixture, SIZE};
use crate::{Error, Lookalike};

#[test]
fn a_model_too_large_for_the_disk_or_the_memory_is_refused_with_the_figures() {
    let mut fixture = Fixture::new(&[]);
    (fixture.model.memory, fixture.model.files[0].bytes) = (Some(10u64.pow(15)), 10u64.pow(18));
    let message = fixture.fetch().unwrap_err().to_string();
    assert!(message.contains("needs 1000000.0 GB of memory") && message.contains("--force"), "{message}");
    fixture.store.force = true;
    assert!(matches!(fixture.fetch(), Err(Error::NoRoom { .. })));
}

#[test]
fn a_lookalike_is_refused_by_its_name_and_also_when_renamed() {
    let other = vec![7; SIZE];
    for name in ["other.bin", "weights.bin"] {
        let mut fixture = Fixture::new(&[]);
        let sha256 = format!("{:x}", Sha256::digest(&other));
        fixture.model.files[0].lookalike =
            Some(Lookalike { name: "other.bin".into(), about: "the mute twin".into(), sha256 });
        fixture.put(name, &other);
        let message = fixture.fetch().unwrap_err().to_string();
        assert!(message.contains("other.bin") && message.contains("the mute twin"), "{message}");
    }
}
