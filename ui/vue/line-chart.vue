<template>
  <figure class="chart">
    <figcaption>{{ title }}</figcaption>
    <div class="plot"><div ref="plot"></div></div>
  </figure>
</template>

<script>
const short = (number) => (number >= 1000 ? `${+(number / 1000).toFixed(1)}k` : String(number));

module.exports = {
  props: ["title", "x", "lines", "percent", "min", "max", "dark"],
  watch: { lines: "update", dark: "update" },
  inject: ["echarts"],
  async mounted() {
    const echarts = await this.echarts;
    if (!this.$refs.plot) return;
    this.observer = new ResizeObserver(() => {
      if (!this.$refs.plot?.clientWidth) return;
      this.chart ||= echarts.init(this.$refs.plot, null, { renderer: "svg" });
      this.chart.resize();
      this.update();
    });
    this.observer.observe(this.$refs.plot);
  },
  beforeDestroy() {
    this.observer?.disconnect();
    this.chart?.dispose();
  },
  methods: {
    update() {
      if (!this.chart) return;
      const [ink, muted, faint] = this.dark ? ["#e8ecf1", "#9aa5b1", "#303944"] : ["#1f2933", "#5a6673", "#e4e7eb"];
      const em = parseFloat(getComputedStyle(this.$el).fontSize);
      const text = { color: muted, fontSize: 0.78 * em, fontFamily: "system-ui, sans-serif" };
      const format = (value) => (this.percent ? `${+(100 * value).toFixed(1)}%` : String(+value.toFixed(2)));
      this.chart.setOption({
        animation: false,
        grid: { containLabel: true, left: 0.3 * em, right: 0.9 * em, top: 0.5 * em, bottom: 0.2 * em },
        tooltip: { trigger: "axis", confine: true, valueFormatter: format, textStyle: { fontSize: 0.85 * em }, padding: 5 },
        xAxis: { min: 0, max: this.x.at(-1) > 5 ? null : 5, minInterval: 1, splitNumber: 3, splitLine: { show: false }, axisTick: { show: false }, axisLine: { onZero: false, lineStyle: { color: faint } }, axisLabel: { ...text, margin: 4, hideOverlap: true, formatter: short } },
        yAxis: { min: this.min, max: this.max, splitNumber: 2, splitLine: { lineStyle: { color: faint } }, axisLine: { show: false }, axisTick: { show: false }, axisLabel: { ...text, margin: 4, formatter: format } },
        series: this.lines.map(({ name, colour, dashes, values }) => ({
          name,
          type: "line",
          color: colour === "ink" ? ink : colour,
          showSymbol: values.length === 1,
          lineStyle: { width: 0.13 * em, type: dashes.length ? dashes : "solid" },
          data: values.map((value, index) => [this.x[index], value]),
        })),
      });
    },
  },
};
</script>
