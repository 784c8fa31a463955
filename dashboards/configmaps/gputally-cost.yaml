apiVersion: v1
kind: ConfigMap
metadata:
  name: gputally-cost-dashboard
  labels:
    app.kubernetes.io/name: gputally
    grafana_dashboard: '1'
data:
  gputally-cost.json: |
    {
     "annotations": {
      "list": []
     },
     "description": "What did each team's GPUs cost?",
     "editable": false,
     "graphTooltip": 1,
     "links": [
      {
       "asDropdown": false,
       "icon": "dashboard",
       "includeVars": false,
       "keepTime": true,
       "tags": [],
       "targetBlank": false,
       "title": "Fleet",
       "tooltip": "",
       "type": "link",
       "url": "/d/gputally-fleet?${datasource:queryparam}&${cluster:queryparam}"
      },
      {
       "asDropdown": false,
       "icon": "dashboard",
       "includeVars": false,
       "keepTime": true,
       "tags": [],
       "targetBlank": false,
       "title": "Queues",
       "tooltip": "",
       "type": "link",
       "url": "/d/gputally-queues?${datasource:queryparam}&${cluster:queryparam}"
      },
      {
       "asDropdown": false,
       "icon": "dashboard",
       "includeVars": false,
       "keepTime": true,
       "tags": [],
       "targetBlank": false,
       "title": "Workload and pod",
       "tooltip": "",
       "type": "link",
       "url": "/d/gputally-workload?${datasource:queryparam}&${cluster:queryparam}"
      }
     ],
     "panels": [
      {
       "collapsed": false,
       "gridPos": {
        "h": 1,
        "w": 24,
        "x": 0,
        "y": 0
       },
       "id": 1,
       "panels": [],
       "title": "What did each team's GPUs cost?",
       "type": "row"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Cards held, over the range.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "thresholds"
         },
         "custom": {},
         "links": [],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "none"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 4,
        "w": 4,
        "x": 0,
        "y": 1
       },
       "id": 2,
       "links": [],
       "options": {
        "colorMode": "value",
        "graphMode": "none",
        "justifyMode": "auto",
        "orientation": "auto",
        "reduceOptions": {
         "calcs": [
          "last"
         ],
         "fields": "",
         "values": false
        },
        "textMode": "auto"
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster) (sum_over_time(cluster:gputally_namespace_gpus:sum1m{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`}[$__range])) * 60 / 3600",
         "format": "time_series",
         "instant": true,
         "legendFormat": "GPU-hours",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "GPU-hours",
       "transformations": [],
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Held, measured and not used. Unmeasured time is not counted as idle.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "thresholds"
         },
         "custom": {},
         "links": [],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "#E69F00",
            "value": null
           }
          ]
         },
         "unit": "none"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 4,
        "w": 4,
        "x": 4,
        "y": 1
       },
       "id": 3,
       "links": [],
       "options": {
        "colorMode": "value",
        "graphMode": "none",
        "justifyMode": "auto",
        "orientation": "auto",
        "reduceOptions": {
         "calcs": [
          "last"
         ],
         "fields": "",
         "values": false
        },
        "textMode": "auto"
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "((sum by (cluster) (sum_over_time(cluster:gputally_namespace_gpus:sum1m{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, state=\"idle\"}[$__range])) * 60 / 3600) unless on (cluster) ((sum by (cluster) (sum_over_time(cluster:gputally_namespace_gpus:sum1m{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, state=\"unmeasured\"}[$__range])) * 60 / 3600 > 0) unless on (cluster) (sum by (cluster) (sum_over_time(cluster:gputally_namespace_gpus:sum1m{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, state=~\"active|idle\"}[$__range])) * 60 / 3600 > 0)))",
         "format": "time_series",
         "instant": true,
         "legendFormat": "Idle GPU-hours",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Idle GPU-hours",
       "transformations": [],
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Of the held cards that report power; a shared card's is split by shares.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "thresholds"
         },
         "custom": {},
         "links": [],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "watth"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 4,
        "w": 4,
        "x": 8,
        "y": 1
       },
       "id": 4,
       "links": [],
       "options": {
        "colorMode": "value",
        "graphMode": "none",
        "justifyMode": "auto",
        "orientation": "auto",
        "reduceOptions": {
         "calcs": [
          "last"
         ],
         "fields": "",
         "values": false
        },
        "textMode": "auto"
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster) (sum_over_time(cluster:gputally_namespace_power_watts:sum1m{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`}[$__range])) * 60 / 3600",
         "format": "time_series",
         "instant": true,
         "legendFormat": "Energy",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Energy",
       "transformations": [],
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Of the priced GPU-hours only, at the price of their time.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "thresholds"
         },
         "custom": {},
         "links": [],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "none"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 4,
        "w": 4,
        "x": 12,
        "y": 1
       },
       "id": 5,
       "links": [],
       "options": {
        "colorMode": "value",
        "graphMode": "none",
        "justifyMode": "auto",
        "orientation": "auto",
        "reduceOptions": {
         "calcs": [
          "last"
         ],
         "fields": "",
         "values": false
        },
        "textMode": "auto"
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "(sum by (cluster) (sum_over_time(cluster:gputally_namespace_allocated_cost_per_hour:sum1m{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`}[$__range])) * 60 / 3600) and on (cluster) (sum by (cluster) (sum_over_time(cluster:gputally_namespace_priced_gpus:sum1m{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`}[$__range])) * 60 / 3600 > 0)",
         "format": "time_series",
         "instant": true,
         "legendFormat": "Cost",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Cost",
       "transformations": [],
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Those in a pool that has a price.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "thresholds"
         },
         "custom": {},
         "links": [],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "none"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 4,
        "w": 4,
        "x": 16,
        "y": 1
       },
       "id": 6,
       "links": [],
       "options": {
        "colorMode": "value",
        "graphMode": "none",
        "justifyMode": "auto",
        "orientation": "auto",
        "reduceOptions": {
         "calcs": [
          "last"
         ],
         "fields": "",
         "values": false
        },
        "textMode": "auto"
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster) (sum_over_time(cluster:gputally_namespace_priced_gpus:sum1m{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`}[$__range])) * 60 / 3600",
         "format": "time_series",
         "instant": true,
         "legendFormat": "Priced GPU-hours",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Priced GPU-hours",
       "transformations": [],
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "The part of the range that has a ledger. The rest is in no figure here.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "thresholds"
         },
         "custom": {},
         "links": [],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "percentunit"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 4,
        "w": 4,
        "x": 20,
        "y": 1
       },
       "id": 7,
       "links": [],
       "options": {
        "colorMode": "value",
        "graphMode": "none",
        "justifyMode": "auto",
        "orientation": "auto",
        "reduceOptions": {
         "calcs": [
          "last"
         ],
         "fields": "",
         "values": false
        },
        "textMode": "auto"
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "clamp_max(max by (cluster) (count_over_time(cluster:gputally_ledger:group1m{cluster=~`${cluster:regex}`}[$__range])) * 60 / $__range_s, 1)",
         "format": "time_series",
         "instant": true,
         "legendFormat": "Range recorded",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Range recorded",
       "transformations": [],
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Cost covers the priced hours only, and is empty where there are none.",
       "fieldConfig": {
        "defaults": {
         "custom": {
          "align": "auto",
          "filterable": true
         },
         "links": [],
         "mappings": [],
         "noValue": "-",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "string"
        },
        "overrides": [
         {
          "matcher": {
           "id": "byName",
           "options": "Value #A"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "GPU-hours"
           },
           {
            "id": "unit",
            "value": "none"
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #B"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Idle hours"
           },
           {
            "id": "unit",
            "value": "none"
           },
           {
            "id": "custom.cellOptions",
            "value": {
             "type": "color-text"
            }
           },
           {
            "id": "color",
            "value": {
             "fixedColor": "#E69F00",
             "mode": "fixed"
            }
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #C"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Unmeasured hours"
           },
           {
            "id": "unit",
            "value": "none"
           },
           {
            "id": "custom.cellOptions",
            "value": {
             "type": "color-text"
            }
           },
           {
            "id": "color",
            "value": {
             "fixedColor": "#9AA0A6",
             "mode": "fixed"
            }
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #D"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Unhealthy hours"
           },
           {
            "id": "unit",
            "value": "none"
           },
           {
            "id": "custom.cellOptions",
            "value": {
             "type": "color-text"
            }
           },
           {
            "id": "color",
            "value": {
             "fixedColor": "#D5381E",
             "mode": "fixed"
            }
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #E"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Busy hours"
           },
           {
            "id": "unit",
            "value": "none"
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #F"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Energy"
           },
           {
            "id": "unit",
            "value": "watth"
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #G"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Priced hours"
           },
           {
            "id": "unit",
            "value": "none"
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #H"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Cost"
           },
           {
            "id": "unit",
            "value": "none"
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "namespace"
          },
          "properties": [
           {
            "id": "links",
            "value": [
             {
              "title": "Workload and pod",
              "url": "/d/gputally-workload?${datasource:queryparam}&${cluster:queryparam}&var-namespace=${__data.fields.namespace:percentencode}&${__url_time_range}"
             }
            ]
           }
          ]
         }
        ]
       },
       "gridPos": {
        "h": 8,
        "w": 24,
        "x": 0,
        "y": 5
       },
       "id": 8,
       "links": [],
       "options": {
        "showHeader": true,
        "sortBy": [
         {
          "desc": true,
          "displayName": "GPU-hours"
         }
        ]
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster, namespace) (sum_over_time(cluster:gputally_namespace_gpus:sum1m{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`}[$__range])) * 60 / 3600",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "A"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "((sum by (cluster, namespace) (sum_over_time(cluster:gputally_namespace_gpus:sum1m{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, state=\"idle\"}[$__range])) * 60 / 3600) unless on (cluster, namespace) ((sum by (cluster, namespace) (sum_over_time(cluster:gputally_namespace_gpus:sum1m{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, state=\"unmeasured\"}[$__range])) * 60 / 3600 > 0) unless on (cluster, namespace) (sum by (cluster, namespace) (sum_over_time(cluster:gputally_namespace_gpus:sum1m{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, state=~\"active|idle\"}[$__range])) * 60 / 3600 > 0)))",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "B"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster, namespace) (sum_over_time(cluster:gputally_namespace_gpus:sum1m{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, state=\"unmeasured\"}[$__range])) * 60 / 3600",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "C"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster, namespace) (sum_over_time(cluster:gputally_namespace_gpus:sum1m{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, state=\"unhealthy\"}[$__range])) * 60 / 3600",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "D"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster, namespace) (sum_over_time(cluster:gputally_namespace_busy_gpus:sum1m{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`}[$__range])) * 60 / 3600",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "E"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster, namespace) (sum_over_time(cluster:gputally_namespace_power_watts:sum1m{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`}[$__range])) * 60 / 3600",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "F"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster, namespace) (sum_over_time(cluster:gputally_namespace_priced_gpus:sum1m{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`}[$__range])) * 60 / 3600",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "G"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "(sum by (cluster, namespace) (sum_over_time(cluster:gputally_namespace_allocated_cost_per_hour:sum1m{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`}[$__range])) * 60 / 3600) and on (cluster, namespace) (sum by (cluster, namespace) (sum_over_time(cluster:gputally_namespace_priced_gpus:sum1m{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`}[$__range])) * 60 / 3600 > 0)",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "H"
        }
       ],
       "title": "By namespace",
       "transformations": [
        {
         "id": "merge",
         "options": {}
        },
        {
         "id": "filterFieldsByName",
         "options": {
          "include": {
           "names": [
            "namespace",
            "Value #A",
            "Value #B",
            "Value #C",
            "Value #D",
            "Value #E",
            "Value #F",
            "Value #G",
            "Value #H"
           ]
          }
         }
        },
        {
         "id": "organize",
         "options": {
          "indexByName": {
           "Value #A": 1,
           "Value #B": 2,
           "Value #C": 3,
           "Value #D": 4,
           "Value #E": 5,
           "Value #F": 6,
           "Value #G": 7,
           "Value #H": 8,
           "namespace": 0
          }
         }
        }
       ],
       "transparent": false,
       "type": "table"
      },
      {
       "collapsed": false,
       "gridPos": {
        "h": 1,
        "w": 24,
        "x": 0,
        "y": 13
       },
       "id": 9,
       "panels": [],
       "title": "Over time",
       "type": "row"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "The 10 namespaces with the most over the range.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "palette-classic"
         },
         "custom": {
          "axisLabel": "",
          "axisPlacement": "auto",
          "axisSoftMin": 0,
          "barAlignment": 0,
          "drawStyle": "line",
          "fillOpacity": 0,
          "gradientMode": "none",
          "hideFrom": {
           "legend": false,
           "tooltip": false,
           "viz": false
          },
          "lineInterpolation": "linear",
          "lineWidth": 1,
          "pointSize": 5,
          "scaleDistribution": {
           "log": 2,
           "type": "linear"
          },
          "showPoints": "auto",
          "spanNulls": false,
          "stacking": {
           "group": "A",
           "mode": "none"
          },
          "thresholdsStyle": {
           "mode": "off"
          }
         },
         "links": [
          {
           "title": "Workload and pod",
           "url": "/d/gputally-workload?${datasource:queryparam}&${cluster:queryparam}&var-namespace=${__field.labels.namespace:percentencode}&${__url_time_range}"
          }
         ],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "none"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 0,
        "y": 14
       },
       "id": 10,
       "links": [],
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": true
        },
        "tooltip": {
         "mode": "multi",
         "sort": "desc"
        }
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "(sum by (cluster, namespace) (cluster:gputally_namespace_gpus:sum1m{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`})) and on (cluster, namespace) (topk by (cluster) (10, avg_over_time((sum by (cluster, namespace) (cluster:gputally_namespace_gpus:sum1m{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`}))[$__range:$__interval] @ end())))",
         "format": "time_series",
         "instant": false,
         "legendFormat": "{{namespace}}",
         "range": true,
         "refId": "A"
        }
       ],
       "title": "GPUs held",
       "transformations": [],
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "The 10 namespaces with the most over the range.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "palette-classic"
         },
         "custom": {
          "axisLabel": "",
          "axisPlacement": "auto",
          "axisSoftMin": 0,
          "barAlignment": 0,
          "drawStyle": "line",
          "fillOpacity": 0,
          "gradientMode": "none",
          "hideFrom": {
           "legend": false,
           "tooltip": false,
           "viz": false
          },
          "lineInterpolation": "linear",
          "lineWidth": 1,
          "pointSize": 5,
          "scaleDistribution": {
           "log": 2,
           "type": "linear"
          },
          "showPoints": "auto",
          "spanNulls": false,
          "stacking": {
           "group": "A",
           "mode": "none"
          },
          "thresholdsStyle": {
           "mode": "off"
          }
         },
         "links": [
          {
           "title": "Workload and pod",
           "url": "/d/gputally-workload?${datasource:queryparam}&${cluster:queryparam}&var-namespace=${__field.labels.namespace:percentencode}&${__url_time_range}"
          }
         ],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "none"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 8,
        "y": 14
       },
       "id": 11,
       "links": [],
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": true
        },
        "tooltip": {
         "mode": "multi",
         "sort": "desc"
        }
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "(sum by (cluster, namespace) (cluster:gputally_namespace_gpus:sum1m{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, state=\"idle\"})) and on (cluster, namespace) (topk by (cluster) (10, avg_over_time((sum by (cluster, namespace) (cluster:gputally_namespace_gpus:sum1m{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`, state=\"idle\"}))[$__range:$__interval] @ end())))",
         "format": "time_series",
         "instant": false,
         "legendFormat": "{{namespace}}",
         "range": true,
         "refId": "A"
        }
       ],
       "title": "GPUs idle",
       "transformations": [],
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "The 10 namespaces with the most over the range.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "palette-classic"
         },
         "custom": {
          "axisLabel": "",
          "axisPlacement": "auto",
          "axisSoftMin": 0,
          "barAlignment": 0,
          "drawStyle": "line",
          "fillOpacity": 0,
          "gradientMode": "none",
          "hideFrom": {
           "legend": false,
           "tooltip": false,
           "viz": false
          },
          "lineInterpolation": "linear",
          "lineWidth": 1,
          "pointSize": 5,
          "scaleDistribution": {
           "log": 2,
           "type": "linear"
          },
          "showPoints": "auto",
          "spanNulls": false,
          "stacking": {
           "group": "A",
           "mode": "none"
          },
          "thresholdsStyle": {
           "mode": "off"
          }
         },
         "links": [
          {
           "title": "Workload and pod",
           "url": "/d/gputally-workload?${datasource:queryparam}&${cluster:queryparam}&var-namespace=${__field.labels.namespace:percentencode}&${__url_time_range}"
          }
         ],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "none"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 16,
        "y": 14
       },
       "id": 12,
       "links": [],
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": true
        },
        "tooltip": {
         "mode": "multi",
         "sort": "desc"
        }
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "(sum by (cluster, namespace) (cluster:gputally_namespace_allocated_cost_per_hour:sum1m{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`})) and on (cluster, namespace) (topk by (cluster) (10, avg_over_time((sum by (cluster, namespace) (cluster:gputally_namespace_allocated_cost_per_hour:sum1m{cluster=~`${cluster:regex}`, namespace=~`${namespace:regex}`}))[$__range:$__interval] @ end())))",
         "format": "time_series",
         "instant": false,
         "legendFormat": "{{namespace}}",
         "range": true,
         "refId": "A"
        }
       ],
       "title": "Cost per hour",
       "transformations": [],
       "transparent": false,
       "type": "timeseries"
      },
      {
       "collapsed": false,
       "gridPos": {
        "h": 1,
        "w": 24,
        "x": 0,
        "y": 22
       },
       "id": 13,
       "panels": [],
       "title": "By pool and queue, for every namespace",
       "type": "row"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Every card, held or not. A pool with no price has no cost.",
       "fieldConfig": {
        "defaults": {
         "custom": {
          "align": "auto",
          "filterable": true
         },
         "links": [],
         "mappings": [],
         "noValue": "-",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "string"
        },
        "overrides": [
         {
          "matcher": {
           "id": "byName",
           "options": "Value #A"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "GPU-hours"
           },
           {
            "id": "unit",
            "value": "none"
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #B"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Active hours"
           },
           {
            "id": "unit",
            "value": "none"
           },
           {
            "id": "custom.cellOptions",
            "value": {
             "type": "color-text"
            }
           },
           {
            "id": "color",
            "value": {
             "fixedColor": "#009E73",
             "mode": "fixed"
            }
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #C"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Idle hours"
           },
           {
            "id": "unit",
            "value": "none"
           },
           {
            "id": "custom.cellOptions",
            "value": {
             "type": "color-text"
            }
           },
           {
            "id": "color",
            "value": {
             "fixedColor": "#E69F00",
             "mode": "fixed"
            }
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #D"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Free hours"
           },
           {
            "id": "unit",
            "value": "none"
           },
           {
            "id": "custom.cellOptions",
            "value": {
             "type": "color-text"
            }
           },
           {
            "id": "color",
            "value": {
             "fixedColor": "#56B4E9",
             "mode": "fixed"
            }
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #E"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Energy"
           },
           {
            "id": "unit",
            "value": "watth"
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #F"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Full cost"
           },
           {
            "id": "unit",
            "value": "none"
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #G"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Cost of idle"
           },
           {
            "id": "unit",
            "value": "none"
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "pool"
          },
          "properties": [
           {
            "id": "links",
            "value": [
             {
              "title": "Pool",
              "url": "/d/gputally-pool?${datasource:queryparam}&${cluster:queryparam}&var-pool=${__data.fields.pool:percentencode}&${__url_time_range}"
             }
            ]
           }
          ]
         }
        ]
       },
       "gridPos": {
        "h": 8,
        "w": 24,
        "x": 0,
        "y": 23
       },
       "id": 14,
       "links": [],
       "options": {
        "showHeader": true,
        "sortBy": [
         {
          "desc": true,
          "displayName": "GPU-hours"
         }
        ]
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster, pool) (sum_over_time(cluster:gputally_pool_gpus:sum1m{cluster=~`${cluster:regex}`}[$__range])) * 60 / 3600",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "A"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "((sum by (cluster, pool) (sum_over_time(cluster:gputally_pool_gpus:sum1m{cluster=~`${cluster:regex}`, state=\"active\"}[$__range])) * 60 / 3600) unless on (cluster, pool) ((sum by (cluster, pool) (sum_over_time(cluster:gputally_pool_gpus:sum1m{cluster=~`${cluster:regex}`, state=\"unmeasured\"}[$__range])) * 60 / 3600 > 0) unless on (cluster, pool) (sum by (cluster, pool) (sum_over_time(cluster:gputally_pool_gpus:sum1m{cluster=~`${cluster:regex}`, state=~\"active|idle\"}[$__range])) * 60 / 3600 > 0)))",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "B"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "((sum by (cluster, pool) (sum_over_time(cluster:gputally_pool_gpus:sum1m{cluster=~`${cluster:regex}`, state=\"idle\"}[$__range])) * 60 / 3600) unless on (cluster, pool) ((sum by (cluster, pool) (sum_over_time(cluster:gputally_pool_gpus:sum1m{cluster=~`${cluster:regex}`, state=\"unmeasured\"}[$__range])) * 60 / 3600 > 0) unless on (cluster, pool) (sum by (cluster, pool) (sum_over_time(cluster:gputally_pool_gpus:sum1m{cluster=~`${cluster:regex}`, state=~\"active|idle\"}[$__range])) * 60 / 3600 > 0)))",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "C"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster, pool) (sum_over_time(cluster:gputally_pool_gpus:sum1m{cluster=~`${cluster:regex}`, state=\"free\"}[$__range])) * 60 / 3600",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "D"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster, pool) (sum_over_time(cluster:gputally_pool_power_watts:sum1m{cluster=~`${cluster:regex}`}[$__range])) * 60 / 3600",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "E"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster, pool) (sum_over_time(cluster:gputally_pool_cost_per_hour:sum1m{cluster=~`${cluster:regex}`}[$__range])) * 60 / 3600",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "F"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "((sum by (cluster, pool) (sum_over_time(cluster:gputally_pool_cost_per_hour:sum1m{cluster=~`${cluster:regex}`, state=\"idle\"}[$__range])) * 60 / 3600) unless on (cluster, pool) ((sum by (cluster, pool) (sum_over_time(cluster:gputally_pool_cost_per_hour:sum1m{cluster=~`${cluster:regex}`, state=\"unmeasured\"}[$__range])) * 60 / 3600 > 0) unless on (cluster, pool) (sum by (cluster, pool) (sum_over_time(cluster:gputally_pool_cost_per_hour:sum1m{cluster=~`${cluster:regex}`, state=~\"active|idle\"}[$__range])) * 60 / 3600 > 0)))",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "G"
        }
       ],
       "title": "By pool",
       "transformations": [
        {
         "id": "merge",
         "options": {}
        },
        {
         "id": "filterFieldsByName",
         "options": {
          "include": {
           "names": [
            "pool",
            "Value #A",
            "Value #B",
            "Value #C",
            "Value #D",
            "Value #E",
            "Value #F",
            "Value #G"
           ]
          }
         }
        },
        {
         "id": "organize",
         "options": {
          "indexByName": {
           "Value #A": 1,
           "Value #B": 2,
           "Value #C": 3,
           "Value #D": 4,
           "Value #E": 5,
           "Value #F": 6,
           "Value #G": 7,
           "pool": 0
          }
         }
        }
       ],
       "transparent": false,
       "type": "table"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "A pod can be in the queues of two schedulers, so never add across them.",
       "fieldConfig": {
        "defaults": {
         "custom": {
          "align": "auto",
          "filterable": true
         },
         "links": [],
         "mappings": [],
         "noValue": "-",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "string"
        },
        "overrides": [
         {
          "matcher": {
           "id": "byName",
           "options": "Value #A"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "GPU-hours"
           },
           {
            "id": "unit",
            "value": "none"
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #B"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Idle hours"
           },
           {
            "id": "unit",
            "value": "none"
           },
           {
            "id": "custom.cellOptions",
            "value": {
             "type": "color-text"
            }
           },
           {
            "id": "color",
            "value": {
             "fixedColor": "#E69F00",
             "mode": "fixed"
            }
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #C"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Unmeasured hours"
           },
           {
            "id": "unit",
            "value": "none"
           },
           {
            "id": "custom.cellOptions",
            "value": {
             "type": "color-text"
            }
           },
           {
            "id": "color",
            "value": {
             "fixedColor": "#9AA0A6",
             "mode": "fixed"
            }
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #D"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Unhealthy hours"
           },
           {
            "id": "unit",
            "value": "none"
           },
           {
            "id": "custom.cellOptions",
            "value": {
             "type": "color-text"
            }
           },
           {
            "id": "color",
            "value": {
             "fixedColor": "#D5381E",
             "mode": "fixed"
            }
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #E"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Priced hours"
           },
           {
            "id": "unit",
            "value": "none"
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #F"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Cost"
           },
           {
            "id": "unit",
            "value": "none"
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "queue"
          },
          "properties": [
           {
            "id": "links",
            "value": [
             {
              "title": "Queues",
              "url": "/d/gputally-queues?${datasource:queryparam}&${cluster:queryparam}&var-scheduler=${__data.fields.scheduler:percentencode}&var-queue=${__data.fields.queue:percentencode}&${__url_time_range}"
             }
            ]
           }
          ]
         }
        ]
       },
       "gridPos": {
        "h": 8,
        "w": 24,
        "x": 0,
        "y": 31
       },
       "id": 15,
       "links": [],
       "options": {
        "showHeader": true,
        "sortBy": [
         {
          "desc": true,
          "displayName": "GPU-hours"
         }
        ]
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster, scheduler, queue) (sum_over_time(cluster:gputally_queue_gpus:sum1m{cluster=~`${cluster:regex}`}[$__range])) * 60 / 3600",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "A"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "((sum by (cluster, scheduler, queue) (sum_over_time(cluster:gputally_queue_gpus:sum1m{cluster=~`${cluster:regex}`, state=\"idle\"}[$__range])) * 60 / 3600) unless on (cluster, scheduler, queue) ((sum by (cluster, scheduler, queue) (sum_over_time(cluster:gputally_queue_gpus:sum1m{cluster=~`${cluster:regex}`, state=\"unmeasured\"}[$__range])) * 60 / 3600 > 0) unless on (cluster, scheduler, queue) (sum by (cluster, scheduler, queue) (sum_over_time(cluster:gputally_queue_gpus:sum1m{cluster=~`${cluster:regex}`, state=~\"active|idle\"}[$__range])) * 60 / 3600 > 0)))",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "B"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster, scheduler, queue) (sum_over_time(cluster:gputally_queue_gpus:sum1m{cluster=~`${cluster:regex}`, state=\"unmeasured\"}[$__range])) * 60 / 3600",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "C"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster, scheduler, queue) (sum_over_time(cluster:gputally_queue_gpus:sum1m{cluster=~`${cluster:regex}`, state=\"unhealthy\"}[$__range])) * 60 / 3600",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "D"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster, scheduler, queue) (sum_over_time(cluster:gputally_queue_priced_gpus:sum1m{cluster=~`${cluster:regex}`}[$__range])) * 60 / 3600",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "E"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "(sum by (cluster, scheduler, queue) (sum_over_time(cluster:gputally_queue_allocated_cost_per_hour:sum1m{cluster=~`${cluster:regex}`}[$__range])) * 60 / 3600) and on (cluster, scheduler, queue) (sum by (cluster, scheduler, queue) (sum_over_time(cluster:gputally_queue_priced_gpus:sum1m{cluster=~`${cluster:regex}`}[$__range])) * 60 / 3600 > 0)",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "F"
        }
       ],
       "title": "By queue",
       "transformations": [
        {
         "id": "merge",
         "options": {}
        },
        {
         "id": "filterFieldsByName",
         "options": {
          "include": {
           "names": [
            "scheduler",
            "queue",
            "Value #A",
            "Value #B",
            "Value #C",
            "Value #D",
            "Value #E",
            "Value #F"
           ]
          }
         }
        },
        {
         "id": "organize",
         "options": {
          "indexByName": {
           "Value #A": 2,
           "Value #B": 3,
           "Value #C": 4,
           "Value #D": 5,
           "Value #E": 6,
           "Value #F": 7,
           "queue": 1,
           "scheduler": 0
          }
         }
        }
       ],
       "transparent": false,
       "type": "table"
      }
     ],
     "refresh": "15m",
     "schemaVersion": 39,
     "tags": [
      "gputally"
     ],
     "templating": {
      "list": [
       {
        "hide": 0,
        "includeAll": false,
        "label": "Data source",
        "multi": false,
        "name": "datasource",
        "options": [],
        "query": "prometheus",
        "refresh": 1,
        "sort": 1,
        "type": "datasource"
       },
       {
        "datasource": {
         "type": "prometheus",
         "uid": "${datasource}"
        },
        "hide": 0,
        "includeAll": false,
        "label": "Cluster",
        "multi": false,
        "name": "cluster",
        "options": [],
        "query": "label_values(gputally_build_info, cluster)",
        "refresh": 2,
        "regex": "/^[^`]*$/",
        "sort": 3,
        "type": "query"
       },
       {
        "allValue": ".+",
        "current": {
         "text": "All",
         "value": "$__all"
        },
        "datasource": {
         "type": "prometheus",
         "uid": "${datasource}"
        },
        "hide": 0,
        "includeAll": true,
        "label": "Namespace",
        "multi": true,
        "name": "namespace",
        "options": [],
        "query": "label_values(cluster:gputally_namespace_gpus:sum1m{cluster=~`${cluster:regex}`}, namespace)",
        "refresh": 2,
        "regex": "/^[^`]*$/",
        "sort": 3,
        "type": "query"
       }
      ]
     },
     "time": {
      "from": "now-7d",
      "to": "now"
     },
     "timezone": "browser",
     "title": "gputally / Cost",
     "uid": "gputally-cost",
     "version": 0
    }
