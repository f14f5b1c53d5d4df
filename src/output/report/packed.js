// Reads the lists of numbers that output/figures/packed.h writes.

const DIGIT_VALUES = new Uint8Array(128);
[..."ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"]
  .forEach((digit, value) => { DIGIT_VALUES[digit.charCodeAt(0)] = value; });

class Unpacker {
  constructor(text) {
    this.text = text;
    this.at = 0;
  }

  get ended() {
    return this.at >= this.text.length;
  }

  count() {
    for (let number = 0, unit = 1; ; unit *= 32) {
      const digit = DIGIT_VALUES[this.text.charCodeAt(this.at++)];
      number += (digit & 31) * unit;
      if (!(digit & 32)) return number;
    }
  }

  real() {
    const unfolded = (number) => (number % 2 ? -(number + 1) / 2 : number / 2);
    const [digits, power] = [this.count(), this.count()];
    return digits ? Number(`${unfolded(digits - 1)}e${unfolded(power)}`) : null;
  }

  probability() {
    return (1000 - this.count()) / 1000;
  }

  // A count, and then as many items.
  list(readItem) {
    const items = [];
    for (let left = this.count(); left > 0; left--) items.push(readItem());
    return items;
  }
}
