class Cloakroom {
  private final List<String> owners;

  public Cloakroom(int hooks) {
    owners = new ArrayList<>(Collections.nCopies(hooks, ""));
  }

  public int hangCoat(String owner) {
    int hook = owners.indexOf("");
    if (hook >= 0) {
      owners.set(hook, owner);
    }
    return hook;
  }

  public String ownerAt(int hook) {
    return owners.get(hook);
  }

  public void release(int hook) {
    owners.set(hook, "");
  }
}
