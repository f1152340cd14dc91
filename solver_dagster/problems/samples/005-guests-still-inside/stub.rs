impl Solution {
    pub fn still_inside(scans: Vec<i32>) -> Vec<i32> {

    }
}
