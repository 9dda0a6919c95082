"""What every suite shares: how to measure, and how a measurement reaches the manual."""
