pub struct Solution;

impl Solution {
    pub fn mend(text: String, key: char) -> String {
        let mut characters: Vec<char> = text.chars().collect();
        characters.dedup_by(|next, previous| *next == key && *previous == key);
        characters.into_iter().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_sticky_key_is_cut_down() {
        assert_eq!(Solution::mend("tooo  bééé".to_string(), 'é'), "tooo  bé");
    }
}
