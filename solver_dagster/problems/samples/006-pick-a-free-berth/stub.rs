impl Solution {
    pub fn free_berth(berths: i32, booked: Vec<i32>) -> i32 {

    }
}
