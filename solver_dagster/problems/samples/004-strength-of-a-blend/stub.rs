impl Solution {
    pub fn blend_strength(volumes: Vec<i32>, strengths: Vec<i32>) -> f64 {

    }
}
