pub struct Cloakroom {
    owners: Vec<String>,
}

impl Cloakroom {
    pub fn new(hooks: i32) -> Self {
        Self {
            owners: vec![String::new(); hooks as usize],
        }
    }

    pub fn hang_coat(&mut self, owner: String) -> i32 {
        let Some(hook) = self.owners.iter().position(String::is_empty) else {
            return -1;
        };
        self.owners[hook] = owner;
        hook as i32
    }

    pub fn owner_at(&self, hook: i32) -> String {
        self.owners[hook as usize].clone()
    }

    pub fn release(&mut self, hook: i32) {
        self.owners[hook as usize].clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_released_hook_is_used_again() {
        let mut room = Cloakroom::new(1);
        assert_eq!(room.hang_coat("ada".to_string()), 0);
        assert_eq!(room.hang_coat("bo".to_string()), -1);
        assert_eq!(room.owner_at(0), "ada");
        room.release(0);
        assert_eq!(room.hang_coat("bo".to_string()), 0);
    }
}
