<!-- The city. Lengths are in blocks; intersection (x, y) is centred on (x + 0.5, y + 0.5). -->
<template>
  <div class="canvas-holder"><canvas ref="canvas" role="img" aria-label="The city"></canvas></div>
</template>

<script>
const ROAD = 0.19; // half its width
const LANE = 0.095; // from the centre line to the middle of a lane
const STOP = ROAD + 0.03; // from the middle of an intersection to the stop line
const QUEUE = 1 - STOP - ROAD; // the room behind it
const CAR = { length: 0.175, width: 0.135, gap: 0.015 };
const CAB_SCALE = 1.22;
const READABLE = 48; // pixels a block, below which cars lose their arrows
const CAB = -1;
const THEMES = {
  light: { block: "#e4ecdf", road: "#5c6672", paint: "#aab2bc", car: "#e9f1f9", arrow: "#17324d", red: "#ff5a48", green: "#3ee08f" },
  dark: { block: "#1a2420", road: "#3a434e", paint: "#68727e", car: "#b4c8dc", arrow: "#10202f", red: "#ff5a48", green: "#3ee08f" },
};
// Seen from afar, the streets fade, so that the cab and its route stand out.
const FAR = {
  light: { block: "#f4f6f2", road: "#d9dee3", car: "#66727f", route: "#c26a00" },
  dark: { block: "#151b21", road: "#252d36", car: "#7f91a3" },
};
const YELLOW = "#ffcf1f";
const TONES = { good: "#0a7a4b", poor: "#9a5400", bad: "#c21d12", plain: "#3c4654" };
const ARROWS = {
  forward: new Path2D("M.062 0L-.002 -.046V-.015H-.06V.015H-.002V.046Z"),
  left: new Path2D("M.018 -.056L-.03 -.002H.003V.016H-.06V.044H.033V-.002H.066Z"),
  right: new Path2D("M.018 .056L-.03 .002H.003V-.016H-.06V-.044H.033V.002H.066Z"),
};

let steps; // by heading, east and south. Python sends them

const wrap = (value, size) => ((value % size) + size) % size;
const middleOf = ([x, y]) => [x + 0.5, y + 0.5];
const ease = (t) => t * t * (3 - 2 * t);

// A point in the lane of a car with this heading, `ahead` of the intersection's middle.
function inLane([x, y], heading, ahead) {
  const [dx, dy] = steps[heading];
  return [x + dx * ahead - dy * LANE, y + dy * ahead + dx * LANE];
}

// The three points of the curve through an intersection.
function bend(middle, heading, leaving) {
  const corner = { 0: 0, 1: -LANE, 3: LANE }[wrap(leaving - heading, 4)];
  return [inLane(middle, heading, -ROAD), inLane(middle, heading, corner), inLane(middle, leaving, ROAD)];
}

// Where a car is, and which way it points, part of the way from one place in a queue to another.
function along(from, to, share) {
  const angle = (heading) => (heading * Math.PI) / 2;
  if (from.junction === to.junction || !from.leadsTo(to)) {
    const back = from.junction === to.junction ? from.back + (to.back - from.back) * share : to.back;
    return [...inLane(to.middle, to.heading, -back), angle(to.heading)];
  }
  const [before, across, after] = [from.back - ROAD, 2 * ROAD, 1 - ROAD - to.back];
  const gone = share * (before + across + after) - before;
  if (gone <= 0) return [...inLane(from.middle, from.heading, gone - ROAD), angle(from.heading)];
  if (gone >= across) return [...inLane(from.middle, to.heading, gone - ROAD), angle(to.heading)];
  const [t, [a, b, c]] = [gone / across, bend(from.middle, from.heading, to.heading)];
  const point = (i) => (1 - t) ** 2 * a[i] + 2 * t * (1 - t) * b[i] + t ** 2 * c[i];
  const slope = (i) => (1 - t) * (b[i] - a[i]) + t * (c[i] - b[i]);
  return [point(0), point(1), Math.atan2(slope(1), slope(0))];
}

// A place for each car in its approach's queue: the cab first, then in order of arrival. A long queue shrinks to fit.
function lineUp(scene, { width, height, intents }, earlier) {
  const places = new Map();
  const queues = new Map();
  const add = (car, x, y, heading, intent) => {
    const junction = y * width + x;
    const was = earlier?.get(car);
    const stayed = was && was.junction === junction && was.heading === heading;
    const leadsTo = (next) => next.junction === wrap(y + steps[next.heading][1], height) * width + wrap(x + steps[next.heading][0], width) && wrap(next.heading - heading, 4) !== 2;
    const place = { junction, heading, arrow: ARROWS[intents[intent]], leadsTo, middle: middleOf([x, y]), size: car === CAB ? CAB_SCALE : 1 };
    place.rank = car === CAB ? -1 : stayed ? was.back : 1;
    places.set(car, place);
    const approach = junction * 4 + heading;
    queues.has(approach) ? queues.get(approach).push(place) : queues.set(approach, [place]);
  };
  for (let i = 0; i < scene.cars.length; i += 4) add(i / 4, scene.cars[i], scene.cars[i + 1], scene.cars[i + 2], scene.cars[i + 3]);
  add(CAB, ...scene.cab);
  for (const queue of queues.values()) {
    const room = (place) => place.size * CAR.length + CAR.gap;
    const squeeze = Math.min(1, QUEUE / queue.reduce((sum, place) => sum + room(place), 0));
    let front = STOP + 0.012;
    for (const place of queue.sort((a, b) => a.rank - b.rank)) {
      Object.assign(place, { squeeze, back: front + (squeeze * room(place)) / 2 });
      front += squeeze * room(place);
    }
  }
  return places;
}

module.exports = {
  props: ["world", "frame", "drawn", "glide", "flowing", "zoomed", "dark"],
  watch: { frame: "begin", drawn: "wake", dark: "wake", zoomed: "wake" },
  mounted() {
    steps = this.world.steps;
    this.observer = new ResizeObserver(() => {
      if (this.$el.clientWidth) this.$emit("size", [this.$el.clientWidth, this.$el.clientHeight]);
      this.wake();
    });
    this.observer.observe(this.$el);
    this.begin();
  },
  beforeDestroy() {
    this.observer.disconnect();
    cancelAnimationFrame(this.pending);
  },
  methods: {
    begin() {
      const earlier = this.frame.moved ? this.to : null;
      this.to = lineUp(this.frame.moment.scene, this.world, earlier);
      this.from = earlier || this.to;
      this.began = performance.now();
      this.wake();
    },
    wake() {
      this.pending ||= requestAnimationFrame(() => {
        this.pending = 0;
        const atRest = !this.frame.moved || (this.drawn === this.frame && !this.flowing);
        const time = atRest ? 1 : Math.min((performance.now() - this.began) / this.glide, 1);
        if (this.$el.clientWidth) this.draw(time);
        if (time < 1) this.wake();
      });
    },
    // All but the cars' places comes from `drawn`, as the cards do.
    draw(time) {
      const share = this.flowing ? time : ease(time);
      const { scene } = this.drawn.moment;
      const cab = along(this.from.get(CAB), this.to.get(CAB), share);
      const view = this.aim(cab);
      this.drawRoads(view);
      this.drawSignals(view, scene.lights);
      this.drawRoute(view, scene);
      for (const [car, to] of this.to) {
        const from = this.from.get(car);
        const place = car === CAB ? cab : along(from, to, share);
        this.drawCar(view, place, this.drawn === this.frame ? to : from, car === CAB, from.squeeze + (to.squeeze - from.squeeze) * share);
      }
      scene.marks.forEach((mark) => this.drawMark(view, mark));
      if (scene.label && !this.drawn.back) this.drawLabel(view, scene.label);
    },
    // Size the canvas and place the camera. `view.at` draws something at each place where the torus shows it.
    aim([cabX, cabY]) {
      const [{ canvas }, holder] = [this.$refs, this.$el];
      const { width, height } = this.world;
      const whole = Math.min(holder.clientWidth / width, holder.clientHeight / height);
      const block = this.zoomed ? Math.max(whole * 1.5, 76) : whole;
      const [across, down] = [Math.min(holder.clientWidth / block, width), Math.min(holder.clientHeight / block, height)];
      const scale = block * devicePixelRatio;
      const pixels = [Math.round(across * scale), Math.round(down * scale)];
      if (canvas.width !== pixels[0] || canvas.height !== pixels[1]) {
        [canvas.width, canvas.height] = pixels;
        Object.assign(canvas.style, { width: `${pixels[0] / devicePixelRatio}px`, height: `${pixels[1] / devicePixelRatio}px` });
      }
      const [left, top] = this.zoomed ? [cabX - across / 2, cabY - down / 2] : [0, 0];
      const pen = canvas.getContext("2d", { alpha: false });
      const at = (x, y, angle, reach, paint) => {
        const [cos, sin] = [Math.cos(angle) * scale, Math.sin(angle) * scale];
        for (let u = wrap(x - left + reach, width) - reach; u < across + reach; u += width) {
          for (let v = wrap(y - top + reach, height) - reach; v < down + reach; v += height) {
            pen.setTransform(cos, sin, -sin, cos, u * scale, v * scale);
            paint();
          }
        }
      };
      const shade = this.dark ? "dark" : "light";
      const theme = { route: YELLOW, ...THEMES[shade], ...(block < READABLE / 1.5 && FAR[shade]) };
      return { pen, at, block, scale, left, top, across, down, theme };
    },
    drawRoads({ pen, scale, left, top, across, down, block, theme }) {
      pen.setTransform(scale, 0, 0, scale, -left * scale, -top * scale);
      pen.fillStyle = theme.block;
      pen.fillRect(left, top, across, down);
      pen.fillStyle = theme.road;
      for (let x = Math.floor(left); x < left + across; x++) pen.fillRect(x + 0.5 - ROAD, top, 2 * ROAD, down);
      for (let y = Math.floor(top); y < top + down; y++) pen.fillRect(left, y + 0.5 - ROAD, across, 2 * ROAD);
      if (block < READABLE) return;
      pen.fillStyle = theme.paint;
      for (let x = Math.floor(left); x <= left + across + 1; x++) {
        for (let y = Math.floor(top); y <= top + down + 1; y++) {
          pen.fillRect(x - 0.5 + STOP, y + 0.495, 1 - 2 * STOP, 0.01);
          pen.fillRect(x + 0.495, y - 0.5 + STOP, 0.01, 1 - 2 * STOP);
        }
      }
    },
    // Red is a bar across the lane, and green an arrowhead: they differ in shape, not only in colour.
    drawSignals({ pen, at, theme }, lights) {
      const [bar, arrowhead] = [new Path2D(), new Path2D()];
      for (const side of [1, -1]) {
        bar.rect(-side * STOP, side * 0.012, side * 0.042, side * (ROAD - 0.016));
        arrowhead.moveTo(side * (0.085 - STOP), side * LANE);
        arrowhead.lineTo(side * (0.012 - STOP), side * (LANE - 0.052));
        arrowhead.lineTo(side * (0.012 - STOP), side * (LANE + 0.052));
      }
      for (const [colour, shape, turned] of [[theme.red, bar, 1], [theme.green, arrowhead, 0]]) {
        pen.fillStyle = colour;
        const paint = () => pen.fill(shape);
        lights.forEach((row, y) => row.forEach((northSouth, x) => at(x + 0.5, y + 0.5, ((northSouth + turned) * Math.PI) / 2, STOP, paint)));
      }
    },
    drawRoute({ pen, at, block, theme }, { route, destination }) {
      Object.assign(pen, { strokeStyle: theme.route, lineWidth: Math.max(0.026, 2.5 / block), lineCap: "butt" });
      pen.setLineDash(block < READABLE ? [] : [0.06, 0.04]);
      for (const [x, y, heading, leaving] of route) {
        const [a, b, c] = bend([0, 0], heading, leaving);
        at(...middleOf([x, y]), 0, 1, () => {
          pen.beginPath();
          pen.moveTo(...a);
          pen.quadraticCurveTo(...b, ...c);
          pen.lineTo(...inLane([0, 0], leaving, 1 - ROAD));
          pen.stroke();
        });
      }
      pen.setLineDash([]);
      const size = Math.max(0.25, 14 / block);
      at(...middleOf(destination), 0, size, () => {
        Object.assign(pen, { fillStyle: YELLOW, strokeStyle: "#111", lineWidth: size / 20 });
        pen.fillRect(-0.6 * size, -0.6 * size, 1.2 * size, 1.2 * size);
        for (let square = 0; square < 16; square++) {
          const [column, row] = [square % 4, square >> 2];
          pen.fillStyle = (column + row) % 2 ? "#111" : "#fff";
          pen.fillRect(((column - 2) * size) / 4, ((row - 2) * size) / 4, size / 4, size / 4);
        }
      });
    },
    drawCar({ pen, at, block, theme }, [x, y, angle], { arrow, size }, isCab, squeeze) {
      const { length, width } = CAR;
      at(x, y, angle, isCab ? 1 : 0.15, () => {
        if (isCab) {
          Object.assign(pen, { fillStyle: "#ffcf1f44", strokeStyle: theme.route, lineWidth: 2 / block });
          pen.beginPath();
          pen.arc(0, 0, Math.max(0.21, 13 / block), 0, 2 * Math.PI);
          pen.fill();
          pen.stroke();
        }
        pen.scale(size * squeeze, size);
        pen.fillStyle = isCab ? YELLOW : theme.car;
        if (block < READABLE) return pen.fillRect(-length / 2, -width / 2, length, width);
        pen.beginPath();
        pen.roundRect(-length / 2, -width / 2, length, width, [0.015, 0.05, 0.05, 0.015]);
        pen.fill();
        pen.fillStyle = isCab ? "#111" : theme.arrow;
        if (arrow) pen.fill(arrow);
      });
    },
    // Each fault of this trip stays where it happened: a triangle for a violation, a burst for an accident.
    drawMark({ pen, at, block }, mark) {
      const isAccident = mark.kind === "accident";
      const [radius, corners] = [Math.max(0.12, 7 / block), isAccident ? 18 : 3];
      at(...middleOf(mark.at), 0, radius, () => {
        Object.assign(pen, { fillStyle: isAccident ? "#e5281b" : "#ff9d1c", strokeStyle: "#fff", lineWidth: 1.2 / block });
        pen.beginPath();
        for (let corner = 0; corner < corners; corner++) {
          const [angle, reach] = [(2 * Math.PI * corner) / corners, isAccident && corner % 2 ? 0.6 * radius : radius];
          pen.lineTo(reach * Math.sin(angle), -reach * Math.cos(angle));
        }
        pen.closePath();
        pen.fill();
        pen.stroke();
        pen.fillStyle = isAccident ? "#fff" : "#111";
        pen.fillRect(-0.08 * radius, -0.48 * radius, 0.16 * radius, 0.52 * radius);
        pen.fillRect(-0.08 * radius, 0.16 * radius, 0.16 * radius, 0.16 * radius);
      });
    },
    drawLabel({ pen, scale, left, top, block }, { at, text, tone }) {
      const [x, y] = middleOf(at);
      const size = Math.max(12, block / 8) * devicePixelRatio;
      pen.resetTransform();
      Object.assign(pen, { font: `600 ${size}px system-ui, sans-serif`, textAlign: "center", textBaseline: "middle" });
      const [wide, high] = [pen.measureText(text).width + size, 1.6 * size];
      const u = Math.min(Math.max(wrap(x - left, this.world.width) * scale, wide / 2), pen.canvas.width - wide / 2);
      const [middle, offset] = [wrap(y - top, this.world.height) * scale, 0.5 * scale + high / 2];
      const v = middle > offset + high / 2 ? middle - offset : middle + offset;
      pen.fillStyle = TONES[tone];
      pen.beginPath();
      pen.roundRect(u - wide / 2, v - high / 2, wide, high, high / 4);
      pen.fill();
      pen.fillStyle = "#fff";
      pen.fillText(text, u, v);
    },
  },
};
</script>
