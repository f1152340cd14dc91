impl Solution {
    pub fn share_lifts(rooms: Vec<i32>) -> Vec<Vec<i32>> {

    }
}
