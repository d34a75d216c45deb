// Each function is a method of whatever includes this file.

fn strike(other) {
    if this.hp > 0 {
        let blow = roll(this.power);
        print(`${this.name} strikes for ${blow}.`);
        other.hurt(blow);
    }
}

fn roll(sides) {
    2 + floor(random() * sides)
}

fn hurt(amount) {
    this.hp -= max(amount - this.armor, 0);
    if this.hp <= 0 {
        this.fell();
    }
}
