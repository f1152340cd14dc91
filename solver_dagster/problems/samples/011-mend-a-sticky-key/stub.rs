impl Solution {
    pub fn mend(text: String, key: char) -> String {

    }
}
