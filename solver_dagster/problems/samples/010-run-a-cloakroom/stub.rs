struct Cloakroom {

}

impl Cloakroom {
    fn new(hooks: i32) -> Self {

    }

    fn hang_coat(&self, owner: String) -> i32 {

    }

    fn owner_at(&self, hook: i32) -> String {

    }

    fn release(&self, hook: i32) {

    }
}
