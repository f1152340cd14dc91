class Solution {
  public String mend(String text, char key) {
    StringBuilder mended = new StringBuilder();
    for (int at = 0; at < text.length(); at++) {
      if (at == 0 || text.charAt(at) != key || text.charAt(at - 1) != key) {
        mended.append(text.charAt(at));
      }
    }
    return mended.toString();
  }
}
