class Cloakroom {
public:
    Cloakroom(int hooks) : owners(hooks) {}

    int hangCoat(string owner) {
        auto hook = ranges::find_if(owners, [](const string& name) { return name.empty(); });
        if (hook == owners.end()) {
            return -1;
        }
        *hook = owner;
        return hook - owners.begin();
    }

    string ownerAt(int hook) {
        return owners[hook];
    }

    void release(int hook) {
        owners[hook].clear();
    }

private:
    vector<string> owners;
};
